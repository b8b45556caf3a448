/** The nine cells, for pointer and keyboard. */
import { find } from "/static/kit.js";
import { template } from "./templates.js";
import { t } from "./texts.js";
/** @import { PlayerSymbol, View } from "./game.js" */

const CELL_NAMES = [
  // Translators: the nine cells, for screen readers. The board is never mirrored, so left stays left.
  t("top left"),
  t("top middle"),
  t("top right"),
  t("middle left"),
  t("centre"),
  t("middle right"),
  t("bottom left"),
  t("bottom middle"),
  t("bottom right"),
];

/** Columns and rows moved. @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  #element;
  #cells;
  /** The one cell that Tab stops at. */
  #current = 4;

  /**
   * @param {HTMLElement} element
   * @param {(cell: number) => void} play called out of turn too, so that the server can say why not
   */
  constructor(element, play) {
    this.#element = element;
    this.#cells = CELL_NAMES.map((_, index) => {
      const cell = template("cell");
      cell.append(template("symbols"));
      cell.onclick = () => play(index);
      cell.onfocus = () => this.#stopAt(index);
      return cell;
    });
    element.prepend(...this.#cells);
    element.onkeydown = (event) => this.#press(event);
    this.#stopAt(this.#current);
  }

  /**
   * @param {View} view
   * @param {PlayerSymbol | null} toPlay this player's symbol, on their turn
   * @param {number | null} pending the cell of a move that the server has yet to take
   */
  show({ board, lastMove, result }, toPlay, pending) {
    const line = result?.line ?? [];
    this.#element.dataset.toPlay = pending === null ? (toPlay ?? "") : "";
    for (const [index, cell] of this.#cells.entries()) {
      const last = index === lastMove;
      const winning = line.some((cell) => cell === index);
      const symbol = index === pending ? toPlay : board[index];
      cell.dataset.symbol = symbol ?? "";
      cell.classList.toggle("pending", index === pending);
      cell.classList.toggle("last", last);
      cell.classList.toggle("winning", winning);
      cell.ariaLabel = describeCell(CELL_NAMES[index], symbol, last, winning);
    }
    find(this.#element, ".strike path", SVGElement).setAttribute("d", line.length ? strikeThrough(line) : "");
    this.#element.classList.toggle("won", line.length > 0);
  }

  focus() {
    this.#cells[this.#current].focus();
  }

  /** @param {number} index */
  #stopAt(index) {
    this.#current = index;
    for (const [each, cell] of this.#cells.entries()) cell.tabIndex = each === index ? 0 : -1;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // On an Arabic or French keyboard, the number keys may type something else.
    const digit = event.key.match(/^[1-9]$/) ?? (!event.shiftKey && event.code.match(/^Digit[1-9]$/));
    if (digit) {
      const cell = this.#cells[Number(digit[0].at(-1)) - 1];
      cell.focus();
      cell.click();
    } else if (event.key in ARROWS) {
      event.preventDefault();
      const [right, down] = ARROWS[event.key];
      const column = (this.#current + right + 3) % 3;
      const row = (Math.floor(this.#current / 3) + down + 3) % 3;
      this.#cells[row * 3 + column].focus();
    }
  }
}

/**
 * @param {string} cell
 * @param {PlayerSymbol | null} symbol
 * @param {boolean} last
 * @param {boolean} winning
 */
function describeCell(cell, symbol, last, winning) {
  // Translators: for screen readers. {cell} is a cell's name, such as "top left".
  if (!symbol) return t("{cell}, empty", { cell });
  if (last && winning) return t("{cell}, {symbol}, last move, winning line", { cell, symbol });
  if (winning) return t("{cell}, {symbol}, winning line", { cell, symbol });
  if (last) return t("{cell}, {symbol}, last move", { cell, symbol });
  // Translators: for screen readers. {cell} is a cell's name, such as "top left", and {symbol} is X or O.
  return t("{cell}, {symbol}", { cell, symbol });
}

/**
 * A path that runs a little past the centres of the line's end cells, on a grid of one unit a cell.
 * @param {number[]} line
 */
function strikeThrough(line) {
  const [first, middle, last] = line.map((cell) => [(cell % 3) + 0.5, Math.floor(cell / 3) + 0.5]);
  const ends = [first, last].map((end) => end.map((at, axis) => at + (at - middle[axis]) * 0.32));
  return `M${ends.join("L")}`;
}
