/** The table of scores. */

import { fill } from "/static/kit.js";
import { arrange, listPeople, nameOf } from "./people.js";
import { formatNumber, t } from "./texts.js";
/** @import { Party, Result } from "./party.js" */

/** Nobody can scroll a TV, and those who have left could make the table longer than the seats. */
const MOST_ON_TV = 24;

/**
 * @param {HTMLElement} list
 * @param {Party} room
 * @param {Result} [result] adds each player's vote and points in that round
 */
export function drawRanking(list, room, result) {
  const { scores, players } = room.state;
  const { votes = {}, points = {} } = result ?? {};
  const matters = (/** @type {string} */ uid) =>
    scores[uid] > 0 || uid in points || players.some((player) => player.uid === uid);
  const ranked = Object.keys(scores)
    .filter(matters)
    .sort((one, other) => scores[other] - scores[one]);
  listPeople(list, "rank", room, room.tv ? ranked.slice(0, MOST_ON_TV) : ranked, (row, uid) => {
    const place = 1 + ranked.findIndex((each) => scores[each] === scores[uid]);
    // Translators: Under a player's name. One who sat out was not in this round.
    const silent = uid in points ? t("did not vote") : t("sat out");
    // Translators: Under the name of the player who voted.
    const vote = uid in votes ? t("voted for {name}", { name: nameOf(room, votes[uid]) }) : silent;
    row.classList.toggle("leader", place === 1 && scores[uid] > 0);
    fill(row, {
      place: formatNumber(place),
      vote: result ? vote : "",
      won: points[uid] ? formatNumber(points[uid], { signDisplay: "always" }) : "",
      score: formatNumber(scores[uid]),
      // Translators: For screen readers: a player's points from all rounds.
      total: t("{score} in all", { score: scores[uid] }),
    });
  });
  arrange(list);
}
