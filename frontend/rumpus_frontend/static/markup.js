/** Translates the words in markup. `rumpus translate` finds them by the same rules, in translating/markup.py. */
import { PLACEHOLDER } from "./texts.js";
/** @import { Translator } from "./texts.js" */

const ATTRIBUTES = ["alt", "aria-label", "placeholder", "title"];

/**
 * The words of each element are one text, and the elements among them are its placeholders:
 * `<p>Signed in as <b data-slot="name"></b></p>` is "Signed in as {name}".
 * @param {Element} element
 * @param {Translator} texts
 */
export function translateMarkup(element, texts) {
  if (element.matches("[translate=no], script, style, noscript")) return;
  const context = element.getAttribute("data-context") ?? undefined;
  for (const name of ATTRIBUTES) {
    const text = tidy(element.getAttribute(name) ?? "");
    const translation = texts.pattern(text, context);
    // One that has no translation keeps its line breaks.
    if (translation !== text) element.setAttribute(name, translation);
  }
  translateWords(element, (text) => texts.pattern(text, context));
  for (const child of element.children) translateMarkup(child, texts);
}

/**
 * @param {Element} element
 * @param {(text: string) => string} translate
 */
function translateWords(element, translate) {
  const nodes = [...element.childNodes].filter((node) => node instanceof Text || node instanceof Element);
  if (!nodes.some((node) => node instanceof Text && /\p{L}/u.test(node.data))) return;
  // An icon or a field beside the words is no part of them.
  const parts = nodes.slice(nodes.findIndex(belongsToWords), nodes.findLastIndex(belongsToWords) + 1);

  /** @type {Map<string, Element>} */
  const placed = new Map();
  let source = "";
  for (const part of parts) {
    if (part instanceof Text) {
      source += part.data;
    } else {
      let name = slotOf(part) ?? part.localName;
      while (placed.has(name)) name += "_";
      placed.set(name, part);
      source += `{${name}}`;
    }
  }
  const text = tidy(source);
  const translation = translate(text);
  if (translation === text) return;
  // With no `value`, an option's words are its value, which the game's code expects as they were written.
  if (element instanceof HTMLOptionElement) element.setAttribute("value", element.value);

  const spaced = (/^\s/.test(source) ? " " : "") + translation + (/\s$/.test(source) ? " " : "");
  // Every other piece is a placeholder's name.
  const pieces = spaced.split(PLACEHOLDER).map((piece, index) => {
    return index % 2 ? (placed.get(piece) ?? `{${piece}}`) : piece;
  });
  const place = new Text();
  parts[0].before(place);
  for (const part of parts) part.remove();
  place.replaceWith(...pieces);
}

/** @param {Text | Element} node */
function belongsToWords(node) {
  const isEmpty = !tidy(node.textContent ?? "");
  return node instanceof Text ? !isEmpty : isEmpty && slotOf(node) !== undefined;
}

/** @param {Element} element */
function slotOf(element) {
  const slot = element.matches("[data-slot]") ? element : element.querySelector("[data-slot]");
  return slot?.getAttribute("data-slot")?.replace(/\W/g, "_");
}

/** @param {string} text */
function tidy(text) {
  return text.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");
}
