/** The board as this page knows it: what the server has said, under what this player has just done. */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {"covered" | "pressed" | "open" | "flag" | "wrong" | "mine" | "hit"} Face */

const COVERED = -1;

export class Board {
  /** Whose flag is on each flagged cell. @type {Map<number, string>} */
  flags = new Map();
  /** Mines that somebody stepped on. @type {Set<number>} */
  hits = new Set();
  /** Every mine, once the game is lost. @type {Set<number>} */
  mines = new Set();
  /** Flags that the server has yet to answer; a null `uid` takes one off. @type {Map<number, {uid: string | null}>} */
  unconfirmed = new Map();
  /** Cells that this player has asked to open. @type {Set<number>} */
  opening = new Set();
  /** Cells under a button or finger that is still down. @type {number[]} */
  held = [];
  /** @type {"won" | "lost" | null} */
  outcome = null;
  openCount = 0;

  /** @param {import("/static/contract.js").Properties} properties */
  constructor({ xCount, yCount, mineCount }) {
    /** @type {number} */
    this.width = xCount;
    /** @type {number} */
    this.height = yCount;
    /** @type {number} */
    this.mineCount = mineCount;
    this.tips = new Int8Array(xCount * yCount).fill(COVERED);
  }

  /** @param {Point} point */
  cellAt({ x, y }) {
    return Math.floor(y) * this.width + Math.floor(x);
  }

  /** @param {number} cell */
  pointOf(cell) {
    return { x: cell % this.width, y: Math.floor(cell / this.width) };
  }

  /** @param {Point} point */
  contains({ x, y }) {
    return x >= 0 && x < this.width && y >= 0 && y < this.height;
  }

  /** @param {number} cell */
  neighbours(cell) {
    const { x, y } = this.pointOf(cell);
    return [-1, 0, 1]
      .flatMap((dy) => [-1, 0, 1].map((dx) => ({ x: x + dx, y: y + dy })))
      .filter((point) => this.contains(point))
      .map((point) => this.cellAt(point))
      .filter((other) => other !== cell);
  }

  /** @param {number} cell */
  isOpen(cell) {
    return this.tips[cell] !== COVERED;
  }

  /** The uid of the player whose flag shows on the cell, or null. @param {number} cell */
  flagger(cell) {
    if (this.isOpen(cell) || this.hits.has(cell)) return null;
    const wish = this.unconfirmed.get(cell);
    return wish ? wish.uid : (this.flags.get(cell) ?? null);
  }

  /** A mine that was hit counts as flagged too. @param {number} cell */
  isFlagged(cell) {
    return this.hits.has(cell) || this.flagger(cell) !== null;
  }

  /** The cells that a press here is aimed at: itself, or the neighbours of an open one. @param {number} cell */
  targets(cell) {
    const cells = this.isOpen(cell) ? this.neighbours(cell) : [cell];
    return cells.filter((other) => !this.isOpen(other) && !this.isFlagged(other));
  }

  get minesLeft() {
    if (this.outcome === "won") return 0;
    const touched = new Set([...this.flags.keys(), ...this.unconfirmed.keys(), ...this.hits]);
    return this.mineCount - [...touched].filter((cell) => this.isFlagged(cell)).length;
  }

  /** @param {(Point & {tip: number})[]} cells */
  open(cells) {
    for (const cell of cells) this.tips[this.cellAt(cell)] = cell.tip;
    this.openCount += cells.length;
  }

  /** @param {number} cell @param {string | null} uid */
  setFlag(cell, uid) {
    if (uid === null) this.flags.delete(cell);
    else this.flags.set(cell, uid);
  }

  /** @param {boolean} won @param {[number, number][]} mines */
  end(won, mines) {
    this.outcome = won ? "won" : "lost";
    this.mines = new Set(mines.map(([x, y]) => this.cellAt({ x, y })));
    this.unconfirmed.clear();
  }

  /** Says what to draw for a cell. @param {number} cell @returns {Face} */
  face(cell) {
    if (this.isOpen(cell)) return "open";
    if (this.hits.has(cell) || cell === this.mines.values().next().value) return "hit";
    if (this.flagger(cell) !== null) {
      return this.outcome === "lost" && !this.mines.has(cell) ? "wrong" : "flag";
    }
    if (this.outcome === "won") return "flag";
    if (this.outcome === "lost") return this.mines.has(cell) ? "mine" : "covered";
    return this.opening.has(cell) || this.held.includes(cell) ? "pressed" : "covered";
  }
}
