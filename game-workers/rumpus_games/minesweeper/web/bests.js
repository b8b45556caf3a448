/** Personal bests, kept in this browser: the quickest win for each kind of board, alone and in a team. */

/** @import { Properties } from "/static/contract.js" */

const KEY = "rumpus.minesweeper.bests";
const VERSION = 1;

/** @param {Properties} properties @param {boolean} team */
function kind({ xCount, yCount, mineCount, lives, noGuess }, team) {
  return [
    `${xCount}x${yCount}`,
    mineCount,
    lives,
    noGuess ? "noguess" : "classic",
    team ? "team" : "solo",
  ].join("/");
}

/** @returns {{version: number, seconds: Record<string, number>}} */
function load() {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? "");
    if (stored.version > VERSION || stored.seconds instanceof Object) return stored;
  } catch {
    // Nothing is stored yet, or the browser forbids storage.
  }
  return { version: VERSION, seconds: {} };
}

/** @param {Properties} properties @param {boolean} team @returns {number | null} */
export function bestTime(properties, team) {
  const { version, seconds } = load();
  const best = version === VERSION ? seconds[kind(properties, team)] : null;
  return typeof best === "number" ? best : null;
}

/** @param {Properties} properties @param {boolean} team @param {number} seconds */
export function recordWin(properties, team, seconds) {
  const stored = load();
  if (stored.version !== VERSION || seconds >= (bestTime(properties, team) ?? Infinity)) return;
  stored.seconds[kind(properties, team)] = seconds;
  try {
    localStorage.setItem(KEY, JSON.stringify(stored));
  } catch {
    // With storage full or forbidden, the game goes on without bests.
  }
}
