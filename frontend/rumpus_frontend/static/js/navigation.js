/** Moves between pages without a load, so that the socket stays. */
import { Emitter } from "../client/emitter.js";

/** Emits `moved`, with anything that the last page hands to the next. */
export const navigation = new Emitter();

/**
 * @param {string} path
 * @param {{replace?: boolean, handover?: object}} [settings]
 */
export function go(path, { replace = false, handover } = {}) {
  const here = path === location.pathname + location.search;
  history[replace || here ? "replaceState" : "pushState"](null, "", path);
  navigation.emit("moved", handover);
}

/** @param {string} gid */
export function roomPath(gid) {
  return `/r/${encodeURIComponent(gid)}`;
}

addEventListener("popstate", () => navigation.emit("moved"));

addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || link.target || link.hash || link.origin !== location.origin) return;
  if (
    event.metaKey ||
    event.ctrlKey ||
    event.shiftKey ||
    !/^\/(r\/|players\/|leaderboards|$)/.test(link.pathname)
  )
    return;
  event.preventDefault();
  go(link.pathname + link.search);
});
