/** The game's markup and styles, loaded once. */

import { loadStyles, loadTemplates } from "/static/kit.js";

const here = (/** @type {string} */ file) => new URL(file, import.meta.url);

export const [clone, cloneDialog] = await Promise.all([
  loadTemplates(here("game.html")),
  loadTemplates(here("settings.html")),
  loadStyles(here("game.css")),
  loadStyles(here("round.css")),
]);
