import { loadStyles, loadTemplates } from "/static/kit.js";

/** @type {(id: string) => HTMLElement} */
export let clone;

/** Only game.js awaits it: Safari can run a module before a shared top-level `await` ends. */
export async function load() {
  [clone] = await Promise.all([
    loadTemplates(new URL("game.html", import.meta.url)),
    loadStyles(new URL("game.css", import.meta.url)),
  ]);
}
