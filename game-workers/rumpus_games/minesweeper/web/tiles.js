/** The picture of each kind of cell, drawn once for a size and a theme, and then stamped on the board. */

/** @import { Face } from "./board.js" */

// Shapes are drawn in a square of 32 units.
const UNITS = 32;
const POLE = new Path2D("M11 6.5v16M8 23h8");
const PENNANT = new Path2D("M11 5.5l14 5.5-14 5.5z");
const SPIKES = new Path2D("M16 5.5v21M5.5 16h21M8.6 8.6l14.8 14.8M23.4 8.6L8.6 23.4");
const CROSS = new Path2D("M7 6l18 18M25 6l-18 18");

export class Tiles {
  /** @type {Map<string, HTMLCanvasElement>} */
  #drawn = new Map();

  /** @param {HTMLElement} probe an element whose colour may be changed freely @param {number} pixels */
  constructor(probe, pixels) {
    this.probe = probe;
    this.pixels = pixels;
  }

  /** @param {Face} face @param {number} detail the tip of an open cell, or the colour of a flag (0 for nobody's) */
  get(face, detail) {
    const key = face + detail;
    let tile = this.#drawn.get(key);
    if (!tile) {
      tile = this.#draw(face, detail);
      this.#drawn.set(key, tile);
    }
    return tile;
  }

  /** A canvas cannot read light-dark(), so an element resolves it. @param {string} token */
  #color(token, player = 0) {
    this.probe.dataset.color = String(player);
    this.probe.style.color = `var(--${token}, var(--muted))`;
    return getComputedStyle(this.probe).color;
  }

  /** @param {Face} face @param {number} detail */
  #draw(face, detail) {
    const tile = Object.assign(document.createElement("canvas"), { width: this.pixels, height: this.pixels });
    const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
    pen.scale(this.pixels / UNITS, this.pixels / UNITS);
    pen.lineCap = "round";
    pen.lineJoin = "round";

    /** @type {(token: string, x: number, y: number, width: number, height: number, radius: number) => void} */
    const box = (token, x, y, width, height, radius) => {
      pen.fillStyle = this.#color(token);
      pen.beginPath();
      pen.roundRect(x, y, width, height, radius);
      pen.fill();
    };
    /** @type {(token: string, path: Path2D, width: number) => void} */
    const line = (token, path, width) => {
      pen.strokeStyle = this.#color(token, detail);
      pen.lineWidth = width;
      pen.stroke(path);
    };

    box("mines-grout", 0, 0, UNITS, UNITS, 0);
    if (face === "covered" || face === "flag" || face === "wrong") {
      box("mines-tile-edge", 0.4, 0.4, 31.2, 31.2, 5);
      box("mines-tile", 1.2, 1.2, 29.6, 27, 4.2);
    } else {
      const tokens = { open: "mines-open", pressed: "mines-pressed", mine: "tint-tomato", hit: "tomato" };
      box(tokens[face], 0.5, 0.5, 31, 31, 2);
    }

    if (face === "open" && detail) {
      pen.fillStyle = this.#color(`mines-${detail}`);
      pen.font = `600 24px ${getComputedStyle(this.probe).fontFamily}`;
      pen.textAlign = "center";
      pen.fillText(String(detail), 16, 24.5);
    } else if (face === "flag" || face === "wrong") {
      pen.globalAlpha = face === "wrong" ? 0.45 : 1;
      pen.fillStyle = this.#color("player", detail);
      pen.fill(PENNANT);
      line("player", PENNANT, 2);
      line("ink", POLE, 2.4);
      pen.globalAlpha = 1;
      if (face === "wrong") line("bad", CROSS, 3.5);
    } else if (face === "mine" || face === "hit") {
      const ink = face === "hit" ? "on-fill" : "ink";
      line(ink, SPIKES, 2.6);
      box(ink, 8.5, 8.5, 15, 15, 7.5);
      box(face === "hit" ? "tomato" : "tint-tomato", 11.5, 11.5, 4, 4, 2);
    }
    return tile;
  }
}
