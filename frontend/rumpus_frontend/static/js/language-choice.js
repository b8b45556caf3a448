/** The choice of language among the options. */
import { fill, find } from "../kit.js";
import { packForReload } from "./carry-over.js";
import { languages, t } from "./language.js";
import { session } from "./net/session.js";
import { prefer, preferences } from "./preferences.js";

const chosenAtLoad = preferences.language;

/** @param {HTMLElement} form the options */
export function addLanguageChoice(form) {
  fill(form, { languages: languages.length > 1 });
  const select = find(form, "[name=language]", HTMLSelectElement);
  for (const tag of languages) {
    select.append(Object.assign(new Option(ownName(tag), tag), { lang: tag, translate: false }));
  }
  select.value = onOffer(preferences.language);
  select.onchange = () => {
    const before = preferences.language;
    if (prefer({ language: select.value })) return;
    // A reload would forget the choice, and perhaps the player too.
    prefer({ language: before });
    select.value = onOffer(before);
    find(form, ".error").textContent = t(
      "This browser does not let the site save your choice. Change the language in the browser's settings.",
    );
  };
}

/** Call it once the player has finished choosing: each arrow key changes a closed list's value. */
export function applyLanguageChoice() {
  if (preferences.language === chosenAtLoad) return;
  packForReload();
  session.reloadPage();
}

/**
 * What a language calls itself.
 * @param {string} tag
 */
function ownName(tag) {
  const name = new Intl.DisplayNames(tag, { type: "language", languageDisplay: "standard" }).of(tag) ?? tag;
  return name.replace(/^./u, (first) => first.toLocaleUpperCase(tag));
}

/**
 * For a language that has been withdrawn, the server takes another region's, or else the browser's.
 * @param {string} chosen
 */
function onOffer(chosen) {
  if (languages.includes(chosen)) return chosen;
  return languages.find((tag) => tag.split("-")[0] === String(chosen).split("-")[0]) ?? "";
}
