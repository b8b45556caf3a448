/** The language that the words are in, which need not be the reader's. */

import { t, texts } from "./texts.js";
/** @import { Language } from "./party.js" */

/** Those that have packs. @type {Language[]} */
export const LANGUAGES = ["en", "de", "es", "fr", "pt-BR", "ja", "ar"];

/** The reader's language, if there are packs in it, for any region. */
export function ownLanguage() {
  const [own] = document.documentElement.lang.split("-");
  return LANGUAGES.find((language) => language.split("-")[0] === own);
}

/**
 * A language's name for itself, as in a menu.
 * @param {Language} language
 */
export function ownName(language) {
  const name = new Intl.DisplayNames(language, { type: "language" }).of(language) ?? language;
  return name[0].toLocaleUpperCase(language) + name.slice(1);
}

/**
 * Says which language the words are in, unless it is the reader's or is not known.
 * @param {Language | null} [language]
 */
export function languageNote(language) {
  if (!language || language === ownLanguage()) return "";
  const name = new Intl.DisplayNames(texts.locale, { type: "language" }).of(language) ?? language;
  // Translators: {language} is the name of a language, such as "German", and cannot be inflected.
  return t("Language of the words: {language}", { language: name });
}

/**
 * Shows a dealt word, or that there is none. Its language chooses its glyphs and a screen reader's voice.
 * @param {HTMLElement} element
 * @param {string | null} word
 * @param {Language | null} language
 */
export function showWord(element, word, language) {
  const text = word ?? t("No word");
  if (element.textContent !== text) element.textContent = text;
  // An empty `lang` means that it is not known.
  element.lang = word === null ? texts.language : (language ?? "");
  element.translate = word === null;
}

/**
 * About how many Latin letters wide a text is.
 * @param {string} text
 */
export function widthOf(text) {
  return text.length + (text.match(/[\u3000-\u9fff\uac00-\ud7af\uff01-\uff60]/g)?.length ?? 0);
}
