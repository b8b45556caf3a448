/** Flag mode outlasts a reload, as when the language changes. Otherwise a tap meant as a flag would open a mine. */

/** Holds the code of the room in which this tab has flag mode on. */
const KEY = "rumpus.minesweeper.flagMode";

/** @param {string} gid */
export function recallFlagMode(gid) {
  try {
    return sessionStorage.getItem(KEY) === gid;
  } catch {
    // A browser may refuse storage, as in a frame.
    return false;
  }
}

/** @param {string} gid @param {boolean} on */
export function rememberFlagMode(gid, on) {
  try {
    if (on) sessionStorage.setItem(KEY, gid);
    else sessionStorage.removeItem(KEY);
  } catch {
    // The mode then lasts as long as the page.
  }
}
