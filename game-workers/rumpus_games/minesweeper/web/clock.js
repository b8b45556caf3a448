/** The game's timer. The server's reading is the truth; this only counts on from the latest one. */

import { formatScore } from "/static/kit.js";
import { texts } from "./texts.js";
/** @import { MinesRoom } from "./game.js" */

/** The timer is a countdown from this, read backwards, so it follows the server's clock and a replay's. */
const LONGEST_SECONDS = 365 * 24 * 60 * 60;

/** Writes the running timer, as "1:05". @param {number} seconds */
export function minutes(seconds) {
  const rest = Math.floor(seconds % 60).toLocaleString(texts.locale, { minimumIntegerDigits: 2 });
  return `${Math.floor(seconds / 60).toLocaleString(texts.locale, { useGrouping: false })}:${rest}`;
}

/** Writes a result as the leaderboards and records do. @param {number} seconds */
export function exactly(seconds) {
  return formatScore(seconds, "s", texts);
}

/**
 * @param {HTMLElement} element
 * @param {MinesRoom} room
 * @returns {(seconds: number, running: boolean) => void} sets the time that has passed
 */
export function stopwatch(element, room) {
  const setLeft = room.countdown((left) => {
    if (left !== null) element.textContent = minutes(LONGEST_SECONDS - left);
  });
  return (seconds, running) => {
    element.textContent = minutes(seconds);
    setLeft(running ? LONGEST_SECONDS - seconds : null);
  };
}
