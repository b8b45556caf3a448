/** Carries what only this page knows over the reload that changes its language. */
import { forget, recall, remember } from "./storage.js";

/**
 * What is typed, and the default page's ticks and choices, which are read only when their form is sent.
 * A game's own may take effect at once. Restoring one would then mislead the player, or repeat their move.
 */
const FIELDS =
  "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=color]), .plain-game :is(input, select)";

/** @typedef {HTMLElement & {type: string, name: string, value: string, checked?: boolean}} Field */

/** What the last page left, by key. It may hold chat, so it does not stay in storage. @type {Record<string, any>} */
const carried = recall("sessionStorage", "carried")?.values ?? {};
forget("sessionStorage", "carried");

/** @type {Map<string, () => unknown>} */
const readers = new Map();

/** What the page itself put in a field may be in the old language. @type {WeakSet<EventTarget>} */
const edited = new WeakSet();
addEventListener("input", ({ target }) => target && edited.add(target), { capture: true });

/**
 * @template Value
 * @param {string} key
 * @param {() => Value} read gives what the next page is to have, as JSON can hold it
 * @param {AbortSignal} signal aborted once there is nothing to carry
 * @returns {Value | undefined} what the last page left under this key, to the first who asks
 */
export function carryOver(key, read, signal) {
  readers.set(key, read);
  signal.addEventListener("abort", () => readers.get(key) === read && readers.delete(key));
  const value = carried[key];
  delete carried[key];
  return value;
}

/**
 * Carries what the player has entered in the fields under `root`. Call it once they are drawn.
 * @param {string} key
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 * @param {() => unknown} [purpose] tells what the fields are for just now. If that changes, the entries are dropped
 */
export function carryFields(key, root, signal, purpose = () => null) {
  const fields = () => [.../** @type {NodeListOf<Field>} */ (root.querySelectorAll(FIELDS))];
  // A field is known by its place, so the two pages must have the same ones.
  const layout = () => JSON.stringify([purpose(), fields().map(({ type, name }) => [type, name])]);
  const before = carryOver(key, () => ({ layout: layout(), entries: fields().map(entryOf) }), signal);
  if (before?.layout !== layout()) return;
  for (const [index, field] of fields().entries()) {
    if (!before.entries[index]) continue;
    Object.assign(field, before.entries[index]);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

/** @param {Field} field */
function entryOf(field) {
  const { type, checked, value } = field;
  if (!edited.has(field) || type === "password" || type === "file") return null;
  return type === "checkbox" || type === "radio" ? { checked } : { value };
}

/** Call it just before the reload. */
export function packForReload() {
  const values = Object.fromEntries([...readers].map(([key, read]) => [key, read()]));
  remember("sessionStorage", "carried", { values });
}
