/** Describes a room's options to someone who has not joined it. */
import { shellTexts } from "../../texts.js";
import { textsOf, titleWithMode } from "../catalog.js";
import { labelOf, numberInWords, yesOrNo } from "../game-words.js";
import { t } from "../language.js";
/** @import { Game } from "../catalog.js" */

/**
 * @param {Game} game
 * @param {Record<string, unknown>} properties
 * @returns {{title: string, options: string}} a mode's title, or else the options that are not the defaults
 */
export function optionsInWords(game, properties) {
  const fields = Object.entries(game.properties.properties ?? {});
  /** @param {Record<string, any>} base */
  const differingFrom = (base) =>
    fields.filter(([name, field]) => {
      const usual = name in base ? base[name] : field.default;
      return JSON.stringify(properties[name] ?? null) !== JSON.stringify(usual ?? null);
    });
  const mode = game.modes.find((each) => !differingFrom(each.properties).length);
  if (mode) return { title: titleWithMode(game, mode.name), options: "" };

  const texts = textsOf(game.game);
  const options = differingFrom({}).map(([name, field]) => {
    const value = inWords(properties[name], (text) => texts.tc(name, text));
    // Translators: One of a room's options, as in "Lives: 3".
    return t("{option}: {value}", { option: labelOf(name, field, texts), value });
  });
  return { title: titleWithMode(game), options: options.join(" · ") };
}

/**
 * @param {unknown} value
 * @param {(text: string) => string} translate
 * @returns {string}
 */
function inWords(value, translate) {
  if (typeof value === "boolean") return yesOrNo(value);
  if (typeof value === "number") return numberInWords(value);
  if (typeof value === "string") return translate(value);
  if (Array.isArray(value) && value.length) {
    return new Intl.ListFormat(shellTexts.locale).format(value.map((item) => inWords(item, translate)));
  }
  // Translators: The value of an option that is unset or an empty list, as in "Bot: none".
  return value && !Array.isArray(value) ? JSON.stringify(value) : t("none");
}
