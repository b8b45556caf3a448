/** Says whether a win's time went to a leaderboard, and if not, why. */

import { presetOf } from "./options.js";
import { t } from "./texts.js";

/**
 * @param {import("./game.js").MinesRoom} room
 * @param {import("./summary.js").Summary["players"]} players
 */
export function describeFiling(room, players) {
  const { scorers, watching, $room } = room.state;
  // A board that was cleared under release 0.1.0 does not say.
  if (!scorers) return "";
  if (presetOf(room.properties) === "Custom") return t("A custom board has no leaderboard.");
  if (room.properties.lives > 1) return t("A board with extra lives has no leaderboard.");
  if (!scorers.length) {
    return t("This time is on no leaderboard, because the room no longer knows the whole team.");
  }
  if (!$room.result?.boards.length) {
    return t("This time is on no leaderboard, because this server keeps no results.");
  }
  if (!watching && !scorers.includes(room.me)) {
    return players.some(({ uid, opened }) => !uid && opened)
      ? t("This time does not count for you, because too many players came before you.")
      : t("This time does not count for you, because you opened no cell.");
  }
  return scorers.length > 1
    ? t("This time counts on the team leaderboard for everyone who opened a cell, even if they have gone.")
    : t("This time counts on the leaderboard for playing alone.");
}
