/** Moves between pages without a load, so that the socket stays. */
import { Emitter } from "../client/emitter.js";
import { confirmAction } from "../kit.js";

/** @typedef {Parameters<typeof confirmAction>[0]} Question */

const OWN_PATHS = /^\/(r\/|players\/|replays\/|leaderboards|$)/;

/** Emits `moved`, with anything that the last page hands to the next. */
export const navigation = new Emitter();

/**
 * @param {string} path
 * @param {{replace?: boolean, handover?: object}} [settings]
 */
export function go(path, { replace = false, handover } = {}) {
  const here = path === location.pathname + location.search;
  if (replace || here) history.replaceState(null, "", path);
  else history.pushState(null, "", path);
  navigation.emit("moved", handover);
}

export function showPageAgain() {
  navigation.emit("moved");
}

/** @param {string} gid */
export function roomPath(gid) {
  return `/r/${encodeURIComponent(gid)}`;
}

/** @type {{question: (path?: string) => Question | null, url: URL, state: unknown} | null} */
let exitGuard = null;

/**
 * Has a link or the browser's Back ask before it leaves this page. Call it again when the history entry changes.
 * @param {(path?: string) => Question | null} question is given a link's path, and returns null if leaving costs nothing
 */
export function guardExit(question) {
  exitGuard = { question, url: new URL(location.href), state: history.state };
}

navigation.on("moved", () => {
  exitGuard = null;
});

addEventListener("popstate", async () => {
  const guard = exitGuard;
  const question = location.pathname !== guard?.url.pathname && guard?.question();
  if (!guard || !question) return navigation.emit("moved");
  // Back cannot be cancelled, so the page's entry is put back while the player decides.
  history.pushState(guard.state, "", guard.url);
  if (await confirmAction(question)) {
    exitGuard = null;
    history.back();
  }
});

/**
 * Goes to a page as a link does, after asking if leaving this one would cost something.
 * @param {string} path
 */
export async function followLink(path) {
  const question = exitGuard?.question(path);
  if (!question || (await confirmAction(question))) go(path);
}

/** @param {MouseEvent} click on a link */
export function opensElsewhere(click) {
  return click.metaKey || click.ctrlKey || click.shiftKey;
}

addEventListener("click", (event) => {
  const anchor = event.target instanceof Element ? event.target.closest("a") : null;
  if (!anchor || anchor.target || anchor.hash || anchor.origin !== location.origin) return;
  if (event.defaultPrevented || opensElsewhere(event) || !OWN_PATHS.test(anchor.pathname)) return;
  event.preventDefault();
  followLink(anchor.pathname + anchor.search);
});
