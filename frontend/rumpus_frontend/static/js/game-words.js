/** The words that a game declares, as the shell shows them. translating/declared.py must find the same keys. */
import { shellTexts } from "../texts.js";
import { t } from "./language.js";
/** @import { Translator } from "../texts.js" */
/** @import { Schema } from "./schema-form.js" */

/**
 * "mineCount" and "mine_count" become "Mine count".
 * @param {string} name
 */
export function humanize(name) {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * @param {string} name
 * @param {Schema} field
 * @param {Translator} texts the game's
 */
export function labelOf(name, { title }, texts) {
  // Pydantic makes up a title from the name, and runs its words together.
  const madeUp = name
    .toLowerCase()
    .replace(/(?<!\p{LC})\p{LC}/gu, (letter) => letter.toUpperCase())
    .replaceAll("_", " ")
    .trim();
  return texts.t(title && title !== madeUp ? title : humanize(name));
}

/**
 * @param {Schema} schema
 * @param {Translator} texts the game's
 */
export function descriptionOf({ description = "" }, texts) {
  return texts.t(description.replace(/\s+/g, " ").trim());
}

/**
 * A number of which nothing is known. It may be a year or a fraction, so it is neither rounded nor grouped early.
 * @param {number} value
 */
export function numberInWords(value) {
  return value.toLocaleString(shellTexts.locale, {
    maximumSignificantDigits: 21,
    useGrouping: Math.abs(value) >= 10_000,
  });
}

/** @param {boolean} value */
export function yesOrNo(value) {
  // Translators: The value of a game's option or field, as in "No guessing: yes".
  if (value) return t("yes");
  // Translators: The value of a game's option or field, as in "No guessing: no".
  return t("no");
}

/**
 * Puts a game's words in an element of the shell's. They have a language of their own if the game lacks the page's.
 * @param {HTMLElement} element
 * @param {string} words
 * @param {Translator} texts the game's
 */
export function showWords(element, words, texts) {
  const span = Object.assign(document.createElement("span"), { textContent: words });
  element.replaceChildren(words && texts.setLanguageOf(span));
}
