/** Moves between pages without a load, so that the socket stays. */
import { Emitter } from "../client/emitter.js";

const OWN_PATHS = /^\/(r\/|players\/|leaderboards|$)/;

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

/** @param {string} gid */
export function roomPath(gid) {
  return `/r/${encodeURIComponent(gid)}`;
}

addEventListener("popstate", () => navigation.emit("moved"));

addEventListener("click", (event) => {
  const anchor = event.target instanceof Element ? event.target.closest("a") : null;
  if (!anchor || anchor.target || anchor.hash || anchor.origin !== location.origin) return;
  const opensElsewhere = event.metaKey || event.ctrlKey || event.shiftKey;
  if (opensElsewhere || !OWN_PATHS.test(anchor.pathname)) return;
  event.preventDefault();
  go(anchor.pathname + anchor.search);
});
