/** The page's language, and the shell's texts in it. */
import { translateMarkup } from "../markup.js";
import { setCatalogs, shellTexts } from "../texts.js";
import { preferences } from "./preferences.js";

export const { t, tn, tc } = shellTexts;

/** The languages that a player may choose. @type {string[]} */
export let languages = [];
/** The one of those that suits this player best. Perhaps only a game has it, and not the shell. */
export let bestLanguage = "";

/** What the player reads, best first. The server takes the first that it has. */
export function wantedLanguages() {
  return [preferences.language, ...navigator.languages].filter(Boolean);
}

/** Until this is done, every text is English. So the shell translates none as its modules load. */
export async function loadLanguage() {
  const url = `/static/texts.json?${new URLSearchParams({ languages: wantedLanguages().join() })}`;
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Could not load ${url}`);
  const catalogs = await response.json();
  ({ languages, best: bestLanguage } = catalogs);
  setCatalogs(catalogs);
  shellTexts.setLanguageOf(document.documentElement);
  translateMarkup(document.body, shellTexts);
}
