/** The copy of this browser's guest that the gateway keeps in a cookie. No script can read the cookie itself. */
import { t } from "../language.js";
import { showOutage } from "../messages.js";
import { SITE } from "../site.js";
import { isWorkbenchSeat } from "../workbench-seat.js";

/** @typedef {{uid: string, name: string, token: string}} Guest */

const TIMEOUT_MS = 10_000;
const RETRY_MS = 1000;
/** How a proxy answers if it will never pass these routes. That must not keep newcomers out. */
const BLOCKED = [403, 404, 405];

export const isFramed = parent !== window;
export const usesCookie = SITE.guests && !isFramed && !isWorkbenchSeat;

/** Logins that overlap share one reading. @type {Promise<Guest | null> | null} */
let reading = null;
/** The token that this page last sent, so that a visit renews the cookie once. */
let sent = "";

/** Waits out a failure, since a new guest would take the place of the one in the cookie. */
export function readCookie() {
  reading ??= readUntilAnswered().finally(() => {
    reading = null;
  });
  return reading;
}

/**
 * If this fails, the next login tries again.
 * @param {string} token
 */
export async function writeCookie(token) {
  if (token === sent) return;
  sent = token;
  const headers = { "Content-Type": "application/json" };
  const response = await post("write", { headers, body: JSON.stringify({ token }), keepalive: true });
  if (!response?.ok) sent = "";
}

/** @returns {Promise<Guest | null>} */
async function readUntilAnswered() {
  for (let failures = 0; ; failures++) {
    const response = await post("read", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    let answer = response?.ok ? await response.json().catch(() => null) : null;
    if (response && BLOCKED.includes(response.status)) answer = { guest: null };
    if (answer) {
      if (failures > 0) showOutage("");
      return answer.guest;
    }
    showOutage(t("The server is not answering. Trying again…"));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/**
 * @param {string} route
 * @param {RequestInit} request
 */
function post(route, request) {
  // Under the page's own policy, `no-referrer`, a browser may send "null" for the `Origin` that is checked.
  return fetch(`/guest/${route}`, { ...request, method: "POST", referrerPolicy: "strict-origin" }).catch(
    () => null,
  );
}
