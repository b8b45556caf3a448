/** The routes for records. */
import { t } from "../language.js";
import { framer } from "../net/framer.js";
import { session } from "../net/session.js";
import { showRefusal } from "../screens.js";
import { SITE } from "../site.js";

const LONGEST_WAIT_MS = 30_000;

/**
 * @param {string} path after /api/
 * @returns {Promise<any>} with `error` and `message` if there is no answer
 */
export async function read(path) {
  const answer = await readOnce(path);
  if (answer.error !== "unauthorized" || !framer.hasAnswered) return answer;
  // The token has expired while its socket stayed open, and the framing site can renew it unseen.
  await session.logInAgain();
  return readOnce(path);
}

/**
 * Reads it again through an outage of any length, ever less often.
 * @param {string} path after /api/
 * @param {() => boolean} isWanted
 * @returns {Promise<any>} as from `read`
 */
export async function readWhenAvailable(path, isWanted) {
  for (let wait = 2000; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    const answer = await read(path);
    if (answer.error !== "unavailable") return answer;
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (!isWanted()) return answer;
  }
}

/** @param {string} path */
async function readOnce(path) {
  const headers = new Headers();
  if (!SITE.guests) {
    await session.ready();
    headers.set("Authorization", `Bearer ${session.identity.token}`);
  }
  try {
    return await (await fetch(`/api/${path}`, { headers })).json();
  } catch {
    return { error: "unavailable", message: t("The server cannot be reached just now.") };
  }
}

/** @param {{error: string, message: string}} refusal */
export function showUnavailable(refusal) {
  if (refusal.error === "unauthorized") session.requireSignIn({ reason: "expired" });
  else showRefusal(t("No records just now"), refusal);
}

/** @param {number} change */
export function signed(change) {
  return change < 0 ? `−${-change}` : `+${change}`;
}

/** @param {string} uid */
export function playerPath(uid) {
  return `/players/${encodeURIComponent(uid)}`;
}

/** @param {string} id of a result */
export function replayPath(id) {
  return `/replays/${encodeURIComponent(id)}`;
}

/**
 * @param {string} game
 * @param {string} board
 */
export function boardPath(game, board) {
  return `/leaderboards/${game}?${new URLSearchParams({ board })}`;
}

/**
 * The name of the board by rating.
 * @param {string | null} [mode]
 */
export function ratingBoard(mode) {
  return mode ? `rating.${mode}` : "rating";
}
