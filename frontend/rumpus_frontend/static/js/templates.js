/** The shell's templates, one file for each part of it. Safari can run a module before a shared top-level `await` ends. */
import { loadTemplates } from "../kit.js";

/** @typedef {(id: string) => HTMLElement} Templates */

/** @type {Templates} */
export let frameTemplate;
/** @type {Templates} */
export let homeTemplate;
/** @type {Templates} */
export let roomTemplate;
/** @type {Templates} */
export let recordsTemplate;

export async function loadShellTemplates() {
  const files = ["frame", "home", "room", "records"].map(
    (name) => new URL(`../templates/${name}.html`, import.meta.url),
  );
  [frameTemplate, homeTemplate, roomTemplate, recordsTemplate] = await Promise.all(files.map(loadTemplates));
}
