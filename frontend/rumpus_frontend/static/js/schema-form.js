/** Form fields made from a JSON Schema, for games that bring none of their own. The server does the checking. */
import { fill } from "../kit.js";
import { frameTemplate } from "./templates.js";

/**
 * @typedef {{type?: string, title?: string, description?: string, default?: any, enum?: any[], const?: any,
 *   minimum?: number, maximum?: number, anyOf?: Schema[], properties?: Record<string, Schema>,
 *   required?: string[], $ref?: string, $defs?: Record<string, Schema>, labels?: string[]}} Schema
 * @typedef {{element: HTMLElement, read: () => any}} Field
 */

/**
 * "mineCount" and "mine_count" become "Mine count".
 * @param {string} name
 */
export function humanize(name) {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * Adds a field to `parent` for each of the schema's properties.
 * @param {HTMLElement} parent
 * @param {Schema} schema
 * @param {Record<string, Schema>} [definitions] what `$ref` may name
 * @returns {() => Record<string, any>} reads them; an empty field is undefined
 */
export function addFields(parent, schema, definitions = schema.$defs ?? {}) {
  const readers = Object.entries(schema.properties ?? {}).map(([name, property]) => {
    const { element, read } = makeField(
      humanize(name),
      property,
      schema.required?.includes(name) ?? false,
      definitions,
    );
    parent.append(element);
    return { name, read };
  });
  return () => Object.fromEntries(readers.map(({ name, read }) => [name, read()]));
}

/**
 * @param {string} title
 * @param {Schema} property
 * @param {boolean} required
 * @param {Record<string, Schema>} definitions
 * @returns {Field}
 */
function makeField(title, property, required, definitions) {
  const choices = property.anyOf?.filter(({ type }) => type !== "null") ?? [];
  const inner = choices.length === 1 ? choices[0] : property;
  const schema = { ...definitions[inner.$ref?.split("/").pop() ?? ""], ...inner, ...property };

  // An optional object is typed as JSON, since a group of fields cannot be left out, and may contain itself.
  if (schema.properties && required) {
    const element = fill(frameTemplate("schema-group"), { title });
    return { element, read: addFields(element, schema, definitions) };
  }
  const values = "const" in schema ? [schema.const] : schema.enum;
  const { element: control, read } = values
    ? makeSelect(values, schema, required)
    : makeInput(schema, required);
  const hint = schema.description ?? "";
  const element = fill(frameTemplate("schema-field"), { title, hint });
  element.append(control);
  if (schema.type === "boolean" && !values) element.className = "check";
  return { element, read };
}

/**
 * @param {any[]} values
 * @param {Schema} schema
 * @param {boolean} required
 * @returns {Field}
 */
function makeSelect(values, schema, required) {
  const element = document.createElement("select");
  if (!required && schema.default == null) element.add(new Option("None", ""));
  for (const [index, value] of values.entries()) {
    element.add(
      new Option(
        schema.labels?.[index] ?? String(value),
        JSON.stringify(value),
        false,
        value === schema.default,
      ),
    );
  }
  return { element, read: () => (element.value ? JSON.parse(element.value) : undefined) };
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
      return textual({}, String);
    default:
      element.oninput = () => element.setCustomValidity(jsonProblem(element.value));
      return textual(
        { placeholder: "JSON", value: schema.default == null ? "" : JSON.stringify(schema.default) },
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
    return 'Write this as JSON, such as [1, 2] or {"x": 1}.';
  }
}
