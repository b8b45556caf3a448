/** The room that this tab has stepped out of without leaving it. */
import { session } from "../net/session.js";
import { recall, remember } from "../storage.js";

const CHECK_MS = 5000;

/** @param {string} gid empty to forget it */
export function noteSeat(gid) {
  remember("sessionStorage", "seat", { gid });
}

/**
 * Calls `show` with the room's code for as long as the server holds the seat, and then with "".
 * @param {(gid: string) => void} show
 * @param {AbortSignal} signal
 */
export async function followHeldSeat(show, signal) {
  const gid = recall("sessionStorage", "seat")?.gid;
  while (gid && !signal.aborted) {
    await session.ready();
    const glimpse = await session.request("room.peek", { gid });
    if (signal.aborted) return;
    if (glimpse.error === "not_found" || (glimpse.result && glimpse.seat !== "held" && glimpse.gid === gid)) {
      noteSeat("");
      return show("");
    }
    if (glimpse.result) show(glimpse.gid);
    await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
  }
}
