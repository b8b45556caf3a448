/** The game's texts, in the reader's language. */

import { translator } from "/static/kit.js";

export const texts = translator(import.meta.url);
export const { t, tn } = texts;

/**
 * @param {number} number
 * @param {Intl.NumberFormatOptions} [options]
 */
export function formatNumber(number, options) {
  return number.toLocaleString(texts.locale, options);
}
