/** Countdowns that stand still while the room is not being served, as the server's clock does. */
import { session } from "../net/session.js";

const TICK_MS = 200;
const ASK_EVERY_MS = 3000;
const ANSWER_MS = 1000;

/**
 * @param {string} gid
 * @param {AbortSignal} closed
 * @param {(seconds: number | null) => void} show is called with each whole second, and with null once stopped
 * @returns {(seconds: number | null) => void} sets what is left
 */
export function countdown(gid, closed, show) {
  let timer = 0;
  let askedAt = performance.now();
  let asking = false;
  let refused = false;
  closed.addEventListener("abort", () => clearInterval(timer));

  // A room with no worker closes no socket for a while, so only a question shows that it has stopped.
  async function ask() {
    askedAt = performance.now();
    asking = true;
    refused = (await session.request("room.peek", { gid })).error === "unavailable";
    asking = false;
  }

  return (seconds) => {
    clearInterval(timer);
    refused = false;
    if (seconds === null) return show(null);
    let left = seconds * 1000;
    let before = performance.now();
    show(Math.ceil(seconds));
    timer = setInterval(() => {
      const now = performance.now();
      const shown = Math.ceil(left / 1000);
      const served = session.online && !refused && !(asking && now - askedAt > ANSWER_MS);
      if (served) left = Math.max(0, left - (now - before));
      before = now;
      if (Math.ceil(left / 1000) !== shown) show(Math.ceil(left / 1000));
      if (!left) clearInterval(timer);
      else if (!asking && now - askedAt > ASK_EVERY_MS) ask();
    }, TICK_MS);
  };
}
