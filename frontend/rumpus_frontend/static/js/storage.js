/** Records kept in the browser, each with its format's version. */
import { unfrozen } from "./replays/frozen-storage.js";
import { isWorkbenchSeat } from "./workbench-seat.js";

const VERSION = 1;
/** The workbench's seats are frames of one tab, which would otherwise share one player. */
const PREFIX = isWorkbenchSeat ? window.name : "rumpus";

/** @typedef {"localStorage" | "sessionStorage"} Area */

/**
 * @param {Area} area
 * @param {string} key
 * @returns {any} null if the record is missing, damaged or of another version, or if storage is blocked
 */
export function recall(area, key) {
  try {
    const { version, ...record } = JSON.parse(window[area].getItem(`${PREFIX}.${key}`) ?? "{}");
    return version === VERSION ? record : null;
  } catch {
    return null;
  }
}

/**
 * @param {Area} area
 * @param {string} key
 * @param {object} record
 * @returns {boolean} whether it was stored
 */
export function remember(area, key, record) {
  try {
    unfrozen(window[area]).setItem(`${PREFIX}.${key}`, JSON.stringify({ version: VERSION, ...record }));
    return true;
  } catch {
    // Storage is blocked or full: play goes on, and is forgotten with the tab.
    return false;
  }
}

/**
 * @param {Area} area
 * @param {string} key
 */
export function forget(area, key) {
  if (recall(area, key)) unfrozen(window[area]).removeItem(`${PREFIX}.${key}`);
}
