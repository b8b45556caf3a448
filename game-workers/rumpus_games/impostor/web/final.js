/** The end of the party: its winners, and the final scores. */

import { fill, find } from "/static/kit.js";
import { listPeople, nameOf } from "./people.js";
import { drawRanking } from "./ranking.js";
import { t, tn } from "./texts.js";
/** @import { Party } from "./party.js" */

const MOST_NAMED = 3;
const CONFETTI = 36;

/**
 * @param {HTMLElement} section
 * @param {Party} room
 */
export function finalScreen(section, room) {
  scatter(find(section, ".confetti"));
  return () => {
    const { scores } = room.state;
    const best = Math.max(0, ...Object.values(scores));
    const winners = Object.keys(scores).filter((uid) => best > 0 && scores[uid] === best);
    fill(section, {
      title: headline(winners.map((uid) => nameOf(room, uid))),
      story: tn("The best score is {count} point.", "The best score is {count} points.", best),
    });
    listPeople(find(section, ".suspects"), "winner", room, winners);
    drawRanking(find(section, ".ranking"), room);
  };
}

/** @param {string[]} winners */
function headline(winners) {
  if (!winners.length) return t("Nobody scored");
  if (winners.length === 1) return t("{name} wins!", { name: winners[0] });
  if (winners.length > MOST_NAMED) {
    return tn("{count} player shares the win!", "{count} players share the win!", winners.length);
  }
  // Translators: {names} is a list of two or three names.
  return tn("{names} shares the win!", "{names} share the win!", winners.length, { names: winners });
}

/** @param {HTMLElement} confetti */
function scatter(confetti) {
  for (let piece = 0; piece < CONFETTI; piece++) {
    const { style } = confetti.appendChild(document.createElement("i"));
    style.setProperty("--across", String(piece / CONFETTI));
    style.setProperty("--chance", String(Math.random()));
  }
}
