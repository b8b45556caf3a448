/** The end screen. */

import { fill, find, initial } from "/static/kit.js";
import { bestTime, recordWin } from "./bests.js";
import { exactly } from "./clock.js";
import { describeFiling } from "./filing.js";
import { clone } from "./templates.js";
import { t, texts } from "./texts.js";

/**
 * @typedef {object} Summary
 * @property {number} seconds
 * @property {number} bbbv
 * @property {number} bbbvDone
 * @property {number | null} bbbvPerSecond
 * @property {string | null} hitBy
 * @property {number} wrongFlags
 * @property {{uid: string, name: string, opened: number, hits: number, wrongFlags: number}[]} players
 */

/**
 * Fills in the end screen, and keeps the time if it is a personal best.
 * @param {HTMLElement} root @param {import("./game.js").MinesRoom} room @param {Summary} summary
 * @returns {string} the result in a sentence
 */
export function showSummary(
  root,
  room,
  { seconds, bbbv, bbbvDone, bbbvPerSecond, hitBy, wrongFlags, players },
) {
  const won = room.state.screen === "won";
  const team = players.filter(({ opened }) => opened).length > 1;
  const counts = !room.replay && !room.state.watching && (room.state.scorers ?? []).includes(room.me);
  if (counts) recordWin(room.properties, team, seconds);
  const best = bestTime(room.properties, team);

  /** The room remembers only so many who have left. @param {{uid: string, name: string}} player */
  const nameOf = ({ uid, name }) => {
    // Translators: a row of the results, for all the players who came too late to have their own.
    if (!uid) return t("Others");
    const isListed = room.state.$room.people.some((other) => other.uid === uid);
    return isListed ? room.nameOf(uid) : room.translateName({ uid, name });
  };
  const culprit = players.find(({ uid }) => uid === hitBy);
  let headline = culprit ? t("{name} hit a mine", { name: nameOf(culprit) }) : t("Somebody hit a mine");
  if (hitBy === room.me) headline = t("You hit a mine");
  if (won) headline = t("Board cleared!");
  const filing = won ? describeFiling(room, players) : "";

  fill(root, {
    headline,
    filing,
    hasFiling: filing !== "",
    record: counts && best === seconds,
    time: exactly(seconds),
    // Translators: how much of the board's 3BV was done, as in "12 of 30".
    bbbv: won ? number(bbbv) : t("{done} of {total}", { done: bbbvDone, total: bbbv }),
    rate: bbbvPerSecond === null ? "–" : number(bbbvPerSecond, 2),
    wrongFlags: number(wrongFlags),
    bestLabel: team ? t("Fastest team in this browser") : t("Fastest in this browser"),
    best: best === null ? "–" : exactly(best),
  });
  const rows = players.map((player) => {
    const name = nameOf(player);
    const row = fill(clone("share"), {
      name,
      initial: initial(name),
      opened: number(player.opened),
      hits: number(player.hits),
      wrongFlags: number(player.wrongFlags),
    });
    row.dataset.color = String(room.colorOf(player.uid));
    return row;
  });
  find(root, "tbody").replaceChildren(...rows);
  // Translators: {time} is such as "7.25 sec".
  if (won) return `${t("Board cleared in {time}.", { time: exactly(seconds) })} ${filing}`;
  if (hitBy === room.me) return t("You hit a mine.");
  return culprit ? t("{name} hit a mine.", { name: nameOf(culprit) }) : t("Somebody hit a mine.");
}

/** @param {number} value */
function number(value, decimals = 0) {
  return value.toLocaleString(texts.locale, {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
}
