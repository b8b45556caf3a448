/** The public routes for records. */
import { showProblem } from "../screens.js";

/**
 * @param {string} path after /api/
 * @returns {Promise<any>} with `error` and `message` if there is no answer
 */
export async function read(path) {
  try {
    return await (await fetch(`/api/${path}`)).json();
  } catch {
    return { error: "unavailable", message: "The server cannot be reached just now." };
  }
}

/** @param {{message: string}} refusal */
export function showUnavailable({ message }) {
  showProblem("No records just now", message);
}

/** @param {number} change */
export function signed(change) {
  return change < 0 ? `−${-change}` : `+${change}`;
}

/** @param {string} uid */
export function playerPath(uid) {
  return `/players/${encodeURIComponent(uid)}`;
}
