/** Teammates' cursors. A signal's value is `[x, y]` in cells, or null when the pointer has left the board. */

import { fill, find } from "/static/kit.js";
import { clone } from "./templates.js";

/** @import { Board } from "./board.js" */
/** @import { MinesRoom } from "./game.js" */

/** A cursor at rest goes away, because it hides part of a cell. */
const IDLE_MS = 4000;

/** @param {HTMLElement} root @param {MinesRoom} room @param {() => Board} board */
export function showCursors(root, room, board) {
  const sheet = find(root, ".mines-sheet");
  /** @type {Map<string, {element: HTMLElement, timer: number}>} */
  const cursors = new Map();

  /** @param {string} uid */
  function remove(uid) {
    clearTimeout(cursors.get(uid)?.timer);
    cursors.get(uid)?.element.remove();
    cursors.delete(uid);
  }

  room.on("playerleft", ({ uid }) => remove(uid));
  room.on("signalled", ({ uid, value }) => {
    const [x, y] = Array.isArray(value) ? value : [];
    if (typeof x !== "number" || typeof y !== "number" || !board().contains({ x, y })) return remove(uid);

    clearTimeout(cursors.get(uid)?.timer);
    const element = cursors.get(uid)?.element ?? sheet.appendChild(clone("cursor"));
    cursors.set(uid, { element, timer: setTimeout(remove, IDLE_MS, uid) });
    fill(element, { name: room.nameOf(uid) }).dataset.color = String(room.colorOf(uid));
    element.style.setProperty("--x", String(x));
    element.style.setProperty("--y", String(y));
    // The label goes on the side that has more board.
    element.classList.toggle("leftward", x > board().width / 2);
    element.classList.toggle("upward", y > board().height - 1.5);
  });
}
