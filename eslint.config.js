import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default [
  { ignores: ["**/.*/", "dist/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      curly: ["error", "multi-line"],
      eqeqeq: ["error", "smart"],
      "max-lines": ["error", 400],
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-return-assign": ["error", "always"],
      "no-sequences": ["error", { allowInParentheses: false }],
      "no-unused-expressions": "error",
      "no-void": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...markupSinks.map((property) => ({
          property,
          message: "Players' text must stay text: use fill().",
        })),
      ],
    },
  },
  {
    // The page is an ordinary user of the client, which keeps the two from drifting apart.
    files: ["frontend/rumpus_frontend/static/js/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "CallExpression[callee.name=/^t[nc]?$/]:not(:function *)",
          message: "The shell's modules run before the language has loaded: translate inside a function.",
        },
      ],
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              group: [
                "**/client/*",
                "!**/client/index.js",
                "!**/client/emitter.js",
                "!**/client/jwt.js",
                "!**/client/state.js",
              ],
            },
          ],
        },
      ],
    },
  },
  { files: ["benchmarks/**", "tests/devkit/js-client/**"], languageOptions: { globals: globals.node } },
];
