/** Records kept in the browser, each with its format's version. */

const VERSION = 1;

/** @typedef {"localStorage" | "sessionStorage"} Area */

/**
 * @param {Area} area
 * @param {string} key
 * @returns {any} null if the record is missing, damaged or of another version, or if storage is blocked
 */
export function recall(area, key) {
  try {
    const { version, ...record } = JSON.parse(window[area].getItem(`rumpus.${key}`) ?? "{}");
    return version === VERSION ? record : null;
  } catch {
    return null;
  }
}

/**
 * @param {Area} area
 * @param {string} key
 * @param {object} record
 */
export function remember(area, key, record) {
  try {
    window[area].setItem(`rumpus.${key}`, JSON.stringify({ version: VERSION, ...record }));
  } catch {
    // Storage is blocked or full: play goes on, and is forgotten with the tab.
  }
}

/**
 * @param {Area} area
 * @param {string} key
 */
export function forget(area, key) {
  if (recall(area, key)) window[area].removeItem(`rumpus.${key}`);
}
