/** Form fields made from a JSON Schema, for games that bring none of their own. The server does the checking. */
import { find } from "../kit.js";
import { descriptionOf, labelOf, numberInWords, showWords, yesOrNo } from "./game-words.js";
import { t, tc } from "./language.js";
import { frameTemplate } from "./templates.js";
/** @import { Translator } from "../texts.js" */

/**
 * @typedef {{type?: string, title?: string, description?: string, default?: any, enum?: any[], const?: any,
 *   minimum?: number, maximum?: number, anyOf?: Schema[], properties?: Record<string, Schema>,
 *   required?: string[], $ref?: string, $defs?: Record<string, Schema>, labels?: string[]}} Schema
 * @typedef {{element: HTMLElement, read: () => any}} Field
 */

/**
 * Adds a field to `parent` for each of the schema's properties.
 * @param {HTMLElement} parent
 * @param {Schema} schema
 * @param {Translator} texts the game's
 * @param {Record<string, Schema>} [definitions] what `$ref` may name
 * @returns {() => Record<string, any>} reads them; an empty field is undefined
 */
export function addFields(parent, schema, texts, definitions = schema.$defs ?? {}) {
  const readers = Object.entries(schema.properties ?? {}).map(([name, property]) => {
    const required = schema.required?.includes(name) ?? false;
    const { element, read } = makeField(name, property, required, texts, definitions);
    showWords(find(element, "[data-slot=title]"), labelOf(name, property, texts), texts);
    parent.append(element);
    return { name, read };
  });
  return () => Object.fromEntries(readers.map(({ name, read }) => [name, read()]));
}

/**
 * @param {string} name
 * @param {Schema} property
 * @param {boolean} required
 * @param {Translator} texts
 * @param {Record<string, Schema>} definitions
 * @returns {Field}
 */
function makeField(name, property, required, texts, definitions) {
  const choices = property.anyOf?.filter(({ type }) => type !== "null") ?? [];
  const inner = choices.length === 1 ? choices[0] : property;
  const schema = { ...definitions[inner.$ref?.split("/").pop() ?? ""], ...inner, ...property };

  // An optional object is typed as JSON, since a group of fields cannot be left out, and may contain itself.
  if (schema.properties && required) {
    const element = frameTemplate("schema-group");
    return { element, read: addFields(element, schema, texts, definitions) };
  }
  const values = "const" in schema ? [schema.const] : schema.enum;
  const { element: control, read } = values
    ? makeSelect(name, values, schema, required, texts)
    : makeInput(schema, required);
  const element = frameTemplate("schema-field");
  showWords(find(element, "[data-slot=hint]"), descriptionOf(schema, texts), texts);
  element.append(control);
  if (schema.type === "boolean" && !values) element.className = "check";
  return { element, read };
}

/**
 * @param {string} name
 * @param {any[]} values
 * @param {Schema} schema
 * @param {boolean} required
 * @param {Translator} texts
 * @returns {Field}
 */
function makeSelect(name, values, schema, required, texts) {
  const element = document.createElement("select");
  // Translators: The choice in a list that leaves an option unset.
  if (!required && schema.default == null) element.add(new Option(tc("choice", "None"), ""));
  for (const [index, value] of values.entries()) {
    const label = schema.labels?.[index] ?? choiceInWords(name, value, texts);
    const option = new Option(label, JSON.stringify(value), false, value === schema.default);
    element.add(Object.assign(option, { dir: "auto" }));
  }
  return { element, read: () => (element.value ? JSON.parse(element.value) : undefined) };
}

/**
 * @param {string} name the field's
 * @param {unknown} value
 * @param {Translator} texts
 */
function choiceInWords(name, value, texts) {
  if (typeof value === "string") return texts.tc(name, value);
  if (typeof value === "number") return numberInWords(value);
  return typeof value === "boolean" ? yesOrNo(value) : String(value);
}

/**
 * @param {Schema} schema
 * @param {boolean} required
 * @returns {Field}
 */
function makeInput(schema, required) {
  const element = document.createElement("input");
  /** @param {object} attributes @param {(text: string) => any} parse */
  const textual = (attributes, parse) => {
    Object.assign(element, { required, autocomplete: "off", value: schema.default ?? "" }, attributes);
    return { element, read: () => (element.value.trim() ? parse(element.value) : undefined) };
  };
  switch (schema.type) {
    case "boolean":
      Object.assign(element, { type: "checkbox", checked: schema.default });
      return { element, read: () => element.checked };
    case "integer":
    case "number": {
      const step = schema.type === "integer" ? 1 : "any";
      return textual({ type: "number", step, min: schema.minimum ?? "", max: schema.maximum ?? "" }, Number);
    }
    case "string":
      return textual({ dir: "auto" }, String);
    default:
      element.oninput = () => element.setCustomValidity(jsonProblem(element.value));
      return textual(
        {
          placeholder: "JSON",
          dir: "ltr",
          translate: false,
          value: schema.default == null ? "" : JSON.stringify(schema.default),
        },
        JSON.parse,
      );
  }
}

/** @param {string} text */
function jsonProblem(text) {
  try {
    JSON.parse(text.trim() || "null");
    return "";
  } catch {
    return t("Write this as JSON, such as {list} or {object}.", { list: "[1, 2]", object: '{"x": 1}' });
  }
}
