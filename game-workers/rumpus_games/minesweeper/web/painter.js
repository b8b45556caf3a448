/**
 * Draws the board. The canvas covers only what is in sight and a margin, scrolls with the board, and is moved
 * when the margin runs out. A frame stamps only the cells that changed, so the board's size costs nothing.
 */

import { find } from "/static/kit.js";
import { Tiles } from "./tiles.js";

/** @import { Board } from "./board.js" */
/** @import { Viewport } from "./viewport.js" */

const MARGIN = 160;

export class Painter {
  /** @type {Tiles | null} */
  #tiles = null;
  #area = { left: 0, top: 0, right: 0, bottom: 0 };
  /** The tile now at each place of the canvas. @type {HTMLCanvasElement[]} */
  #stamped = [];

  /** @param {HTMLElement} root @param {Viewport} viewport @param {(uid: string) => number} colorOf */
  constructor(root, viewport, colorOf) {
    this.viewport = viewport;
    this.colorOf = colorOf;
    this.probe = find(root, ".mines-probe");
    this.canvas = find(root, "canvas", HTMLCanvasElement);
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  }

  /** Has the next frame start afresh, for a new board, theme or font. */
  forget() {
    this.#tiles = null;
  }

  /** @param {Board} board */
  paint(board) {
    const { pixels } = this.viewport;
    if (!pixels) return;
    if (this.#tiles?.pixels !== pixels) {
      this.#tiles = new Tiles(this.probe, pixels);
      this.#moveCanvas();
    } else if (!this.#coversSight()) {
      this.#moveCanvas();
    }

    const { left, top, right, bottom } = this.#area;
    let place = 0;
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++, place++) {
        const cell = y * board.width + x;
        const uid = board.flagger(cell);
        const tile = this.#tiles.get(
          board.face(cell),
          uid ? this.colorOf(uid) : Math.max(board.tips[cell], 0),
        );
        if (this.#stamped[place] !== tile) this.pen.drawImage(tile, (x - left) * pixels, (y - top) * pixels);
        this.#stamped[place] = tile;
      }
    }
  }

  #coversSight() {
    const { left, top, right, bottom } = this.viewport.visible(MARGIN / 4);
    const area = this.#area;
    return left >= area.left && top >= area.top && right <= area.right && bottom <= area.bottom;
  }

  #moveCanvas() {
    const { pixels, side } = this.viewport;
    this.#area = this.viewport.visible(MARGIN);
    const { left, top, right, bottom } = this.#area;
    this.#stamped = [];
    Object.assign(this.canvas, { width: (right - left) * pixels, height: (bottom - top) * pixels });
    Object.assign(this.canvas.style, {
      left: `${left * side}px`,
      top: `${top * side}px`,
      width: `${(right - left) * side}px`,
      height: `${(bottom - top) * side}px`,
    });
  }
}
