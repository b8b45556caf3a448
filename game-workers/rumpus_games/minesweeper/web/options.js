/** The fields that choose a board, for a new game and for a new board in the same room. */

import { fill, find } from "/static/kit.js";
import { bestTime } from "./bests.js";
import { exactly } from "./clock.js";
import { acceptOtherDigits } from "./digits.js";
import { clone } from "./templates.js";
import { t, tn } from "./texts.js";

/** @import { Properties } from "/static/contract.js" */

/** @type {Record<string, Record<string, number>>} */
const PRESETS = {
  Beginner: { xCount: 9, yCount: 9, mineCount: 10 },
  Intermediate: { xCount: 16, yCount: 16, mineCount: 40 },
  Expert: { xCount: 30, yCount: 16, mineCount: 99 },
};

/** @type {Record<string, string>} */
const TITLES = { Beginner: t("Beginner"), Intermediate: t("Intermediate"), Expert: t("Expert") };

export const USUAL = { ...PRESETS.Beginner, lives: 1, noGuess: true };

/** @param {Properties} properties */
export function presetOf(properties) {
  const matches = (/** @type {string} */ name) =>
    Object.entries(PRESETS[name]).every(([field, value]) => properties[field] === value);
  return Object.keys(PRESETS).find(matches) ?? "Custom";
}

/** A preset's title, or else the size. @param {Properties} properties */
export function describeBoard(properties) {
  return TITLES[presetOf(properties)] ?? describeSize(properties);
}

/** @param {Properties} properties */
function describeSize({ xCount: width, yCount: height, mineCount }) {
  return tn("{width} × {height}, {count} mine", "{width} × {height}, {count} mines", mineCount, {
    width,
    height,
  });
}

/** @param {Properties} properties */
function describeBests(properties) {
  const [alone, team] = [false, true].map((inTeam) => {
    const best = bestTime(properties, inTeam);
    return best === null ? null : exactly(best);
  });
  if (alone && team) {
    // Translators: {alone} and {team} are times, such as "7.25 sec".
    return t("Your best: {alone} alone and {team} in a team, in this browser.", { alone, team });
  }
  if (alone) return t("Your best: {time} alone, in this browser.", { time: alone });
  if (team) return t("Your best: {time} in a team, in this browser.", { time: team });
  return t("You have no time for this board in this browser yet.");
}

/** @param {HTMLElement} element @param {Properties} current @returns {() => Properties} */
export function options(element, current = USUAL) {
  const root = element.appendChild(clone("options"));
  const input = (/** @type {string} */ name) => find(root, `[name="${name}"]`, HTMLInputElement);
  const numbers = ["xCount", "yCount", "mineCount", "lives"];

  /** @returns {Properties} */
  const read = () => ({
    ...Object.fromEntries(numbers.map((name) => [name, input(name).valueAsNumber])),
    noGuess: input("noGuess").checked,
  });

  /** Every field is always there, so that no choice moves the others. @param {Event} [event] */
  function update(event) {
    if (event?.target instanceof HTMLInputElement && event.target.closest(".mines-custom")) {
      find(root, '[value="Custom"]', HTMLInputElement).checked = true;
    }
    const preset = PRESETS[find(root, '[name="preset"]:checked', HTMLInputElement).value];
    for (const [name, value] of Object.entries(preset ?? {})) input(name).valueAsNumber = value;
    const chosen = read();
    input("mineCount").max = String(Math.max(1, chosen.xCount * chosen.yCount - 1 || 1));
    fill(root, { bests: describeBests(chosen) });
  }

  for (const [name, preset] of Object.entries(PRESETS)) fill(root, { [name]: describeSize(preset) });
  for (const name of numbers) {
    input(name).valueAsNumber = current[name];
    acceptOtherDigits(input(name));
  }
  input("noGuess").checked = current.noGuess;
  find(root, `[value="${presetOf(current)}"]`, HTMLInputElement).checked = true;
  root.addEventListener("input", update);
  update();
  return read;
}
