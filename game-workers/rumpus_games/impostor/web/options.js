/** The options' fields, for a new game and for the master's dialog. */

import { find } from "/static/kit.js";
import { cloneDialog } from "./templates.js";
import { formatNumber } from "./texts.js";
import { LANGUAGES, ownLanguage, ownName } from "./word-language.js";
/** @import { Properties } from "/static/contract.js" */
/** @import { Options } from "./party.js" */

const USUAL = { impostorCount: 1, blank: false, talkSeconds: 0, packs: [] };

/** The shell's last options are those of the `join`, and the master may have changed them since. @type {Options | undefined} */
let latest;

/** @param {Options} properties */
export function rememberOptions(properties) {
  latest = properties;
}

/**
 * The new-game form asks for the language. The rest can wait until the guests are in, so it is folded away.
 * @param {HTMLElement} element
 * @param {Properties} [last]
 */
export function options(element, last) {
  const start = { ...USUAL, language: ownLanguage() ?? "en", ...(last && (latest ?? last)) };
  const read = addOptions(element, start);
  const more = cloneDialog("more-options");
  const rules = find(element, ".rules");
  rules.replaceWith(more);
  more.append(rules);
  return read;
}

/**
 * @param {HTMLElement} element
 * @param {Options} current
 * @returns {() => Properties} reads the fields
 */
export function addOptions(element, current) {
  const fields = element.appendChild(cloneDialog("option-fields"));
  const languages = find(fields, "select", HTMLSelectElement);
  for (const lang of LANGUAGES) languages.add(Object.assign(new Option(ownName(lang), lang), { lang }));
  languages.value = current.language;
  for (const number of fields.querySelectorAll("data")) {
    number.textContent = formatNumber(Number(number.value));
  }
  const inputs = [...fields.querySelectorAll("input")];
  for (const input of inputs) {
    const chosen = current[/** @type {keyof Options} */ (input.name)];
    input.checked = [chosen].flat().map(String).includes(input.value);
  }
  /** @param {keyof Options} name */
  const checked = (name) =>
    inputs.filter((each) => each.name === name && each.checked).map(({ value }) => value);

  return () => ({
    impostorCount: Number(checked("impostorCount")[0]),
    blank: checked("blank")[0] === "true",
    // A program may have set a time that is not among the choices.
    talkSeconds: Number(checked("talkSeconds")[0] ?? current.talkSeconds),
    packs: checked("packs"),
    language: languages.value,
  });
}
