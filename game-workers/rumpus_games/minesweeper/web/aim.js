/** The cell that this player points at, by any means. Teammates see it as a cursor, and screen readers hear it. */

import { find } from "/static/kit.js";
import { t } from "./texts.js";

/** @import { Board, Point } from "./board.js" */
/** @import { MinesRoom } from "./game.js" */
/** @import { Pointer, Viewport } from "./viewport.js" */

export class Aim {
  #point = { x: 0, y: 0 };
  #byKeyboard = false;
  /** Where in the window the mouse is, while it is over the board. @type {Pointer | null} */
  #mouse = null;
  #spoken = "";

  /** @param {Viewport} viewport @param {MinesRoom} room @param {() => Board} board @param {() => void} changed */
  constructor(viewport, room, board, changed) {
    this.viewport = viewport;
    this.room = room;
    this.board = board;
    this.changed = changed;
    this.ring = find(viewport.sheet, ".mines-ring");
    this.sheet = viewport.sheet;
    // These keys bring the focus here: from the page, or from "Play again".
    viewport.scroller.addEventListener("keyup", ({ key }) => {
      if (key === "Tab" || key === "Enter") this.step(0, 0);
    });
  }

  get cell() {
    return this.board().cellAt(this.#clamped(this.#point));
  }

  /** The cell for a key to act on, or null if the player can see none. The board may have scrolled since they aimed. */
  cellInSight() {
    if (!this.#byKeyboard) {
      return this.#mouse && this.viewport.isAt(this.#mouse) ? this.hover(this.#mouse) : null;
    }
    const { left, top, width, height } = this.ring.getBoundingClientRect();
    return this.viewport.isAt({ clientX: left + width / 2, clientY: top + height / 2 }) ? this.cell : null;
  }

  /** Follows a finger, and returns the cell under it. @param {Pointer} pointer */
  touch(pointer) {
    const point = this.viewport.pointAt(pointer);
    this.#mouse = null;
    if (!this.board().contains(point)) return null;
    this.#moveTo(point, false);
    return this.cell;
  }

  /** Follows the mouse, and returns the cell under it. @param {Pointer} pointer */
  hover(pointer) {
    const cell = this.touch(pointer);
    this.#mouse = pointer;
    return cell;
  }

  /** Follows the keyboard. @param {number} dx @param {number} dy */
  step(dx, dy) {
    const from = this.board().pointOf(this.cell);
    const { x, y } = this.#clamped({ x: from.x + dx, y: from.y + dy });
    this.#moveTo({ x: x + 0.5, y: y + 0.5 }, true);
    this.draw();
    this.ring.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  away() {
    this.#mouse = null;
    this.#signal(null);
  }

  draw() {
    const { x, y } = this.board().pointOf(this.cell);
    const flagger = this.board().flagger(this.cell);
    this.ring.hidden = !this.#byKeyboard;
    this.ring.style.setProperty("--x", String(x));
    this.ring.style.setProperty("--y", String(y));
    this.sheet.title = flagger ? t("Flagged by {name}", { name: this.room.nameOf(flagger) }) : "";

    const words = this.#byKeyboard
      ? // Translators: for screen readers. {content} is the number in a cell, or a text such as "Covered".
        t("{content}, row {row}, column {column}", {
          content: this.#describe(this.cell),
          row: y + 1,
          column: x + 1,
        })
      : "";
    if (words && words !== this.#spoken) this.room.announce(words);
    this.#spoken = words;
  }

  /** @param {number} cell */
  #describe(cell) {
    const board = this.board();
    const flagger = board.flagger(cell);
    const name = flagger && this.room.nameOf(flagger);
    return {
      // Translators: an open cell with no mine around it.
      open: board.tips[cell] || t("Empty"),
      // Translators: a cell that has not been opened.
      covered: t("Covered"),
      pressed: t("Covered"),
      // Translators: a cell that has a flag on it.
      flag: name ? t("Flagged by {name}", { name }) : t("Flagged"),
      wrong: name ? t("Wrongly flagged by {name}", { name }) : t("Wrongly flagged"),
      // Translators: the kind that explodes.
      mine: t("Mine"),
      hit: t("Exploded mine"),
    }[board.face(cell)];
  }

  /** @param {Point} point @param {boolean} byKeyboard */
  #moveTo(point, byKeyboard) {
    const moved = this.board().cellAt(point) !== this.cell || byKeyboard !== this.#byKeyboard;
    this.#point = point;
    this.#byKeyboard = byKeyboard;
    this.#signal([point.x, point.y].map((value) => Math.floor(value * 10) / 10));
    if (moved) this.changed();
  }

  /** @param {number[] | null} value */
  #signal(value) {
    const { watching, players } = this.room.state;
    if (!watching && players.length > 1) this.room.signal(value);
  }

  /** @param {Point} point */
  #clamped({ x, y }) {
    const { width, height } = this.board();
    return { x: Math.max(0, Math.min(width - 1, x)), y: Math.max(0, Math.min(height - 1, y)) };
  }
}
