/** What the player has chosen for this browser. Importing it applies the theme. */
import { Emitter } from "../client/emitter.js";
import { recall, remember } from "./storage.js";

const MOST_MUTED = 200;

/** @type {{language: string, theme: string, sound: boolean, muted: string[]}} */
export const preferences = { language: "", theme: "system", sound: true, muted: [] };

/** Emits `change`, for another tab's choices too. */
export const preferenceEvents = new Emitter();

/**
 * @param {Partial<typeof preferences>} changes
 * @returns {boolean} whether they will outlast the page
 */
export function prefer(changes) {
  apply(changes);
  return remember("localStorage", "preferences", preferences);
}

/**
 * @param {string[]} uids
 * @param {boolean} muted
 */
export function setMuted(uids, muted) {
  const others = preferences.muted.filter((uid) => !uids.includes(uid));
  prefer({ muted: muted ? [...others, ...uids].slice(-MOST_MUTED) : others });
}

/** @param {Partial<typeof preferences> | null} changes */
function apply(changes) {
  Object.assign(preferences, changes);
  document.documentElement.dataset.theme = preferences.theme;
  preferenceEvents.emit("change");
}

const load = () => apply(recall("localStorage", "preferences"));
addEventListener("storage", load);
load();

// The gateway may have laid the page out for another language than the player's.
const mayDiffer = Boolean(preferences.language) || new URLSearchParams(location.search).has("preview");
document.documentElement.toggleAttribute("data-language-pending", mayDiffer);
