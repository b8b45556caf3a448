/** The player's slow games. The server pushes only the start of a turn, so the page asks for all else. */
import { botName } from "../room/roster.js";
import { session } from "./session.js";
/** @import { YourRoom } from "../../client/index.js" */

/** The list may be two seconds behind any news, so it is read again after each of these pauses. */
const CATCH_UP_MS = [400, 2000];
const POLL_MS = 5000;
/** Most players have no slow game, and seldom get one without this page hearing of it. */
const POLL_EMPTY_MS = 60_000;

/** @returns {Promise<YourRoom[] | undefined>} those that wait for the player first, or nothing if there is no answer */
export async function yourGames() {
  // An expired sign-in may only finish its round.
  return session.expired ? [] : (await session.request("player.rooms")).rooms?.map(withBotsTranslated);
}

/** @param {YourRoom} room */
function withBotsTranslated(room) {
  const names = room.names.map((name, index) => (room.bots?.includes(index) ? botName(name) : name));
  return { ...room, names };
}

/**
 * Calls `show` with the player's games, again and again while the page is visible.
 * @param {(games: YourRoom[]) => void} show
 * @param {AbortSignal} signal
 * @returns {() => void} call it when the list is about to change
 */
export function followYourGames(show, signal) {
  let timer = 0;
  let readings = 0;

  /** @param {number[]} pauses before the next readings */
  async function read([pause, ...laterPauses]) {
    if (signal.aborted) return;
    clearTimeout(timer);
    const reading = ++readings;
    const games = await yourGames();
    if (signal.aborted || reading !== readings) return;
    if (games) show(games);
    if (document.hidden) return;
    timer = setTimeout(read, pause ?? (games?.length === 0 ? POLL_EMPTY_MS : POLL_MS), laterPauses);
  }

  const catchUp = () => read(CATCH_UP_MS);
  session.whenReady(catchUp, signal);
  session.onPush("player.turn", catchUp, signal);
  document.addEventListener("visibilitychange", () => document.hidden || catchUp(), { signal });
  return catchUp;
}
