/** This player's moves. Each shows on the board at once, and is taken back if the server refuses it. */

import { t } from "./texts.js";

/** @import { Board } from "./board.js" */
/** @import { MinesRoom } from "./game.js" */

/** How long a chord's cells stay down after its reply, so that the push which opens them can arrive. */
const CHORD_LINGER_MS = 200;

export class Moves {
  /** True swaps a plain press and a long one, so that a tap flags. */
  flagMode = false;
  /** The latest press, and its cell as the player saw it. @type {{cell: number, round: number, look: string} | null} */
  #press = null;
  #holding = false;

  /** @param {MinesRoom} room @param {() => Board} board @param {() => void} changed */
  constructor(room, board, changed) {
    this.room = room;
    this.board = board;
    this.changed = changed;
  }

  get allowed() {
    return this.room.can("click") && !this.room.replay && !this.board().outcome;
  }

  /** Shows a press that has not been released; null lets go. @param {number | null} cell */
  hold(cell) {
    const board = this.board();
    if (cell !== null && !(this.#holding && cell === this.#press?.cell)) {
      this.#press = { cell, round: this.room.state.round, look: this.#lookOf(cell) };
    }
    this.#holding = cell !== null;
    const opens = cell !== null && this.allowed && (!this.flagMode || board.isOpen(cell));
    board.held = opens ? board.targets(cell) : [];
    this.changed();
  }

  /** Plays a click or a tap. @param {number} cell */
  primary(cell) {
    if (this.#changedUnderPress(cell)) return;
    if (this.flagMode && !this.board().isOpen(cell)) this.flag(cell);
    else this.open(cell);
  }

  /** Plays a long press. @param {number} cell */
  secondary(cell) {
    if (this.#changedUnderPress(cell)) return;
    if (this.flagMode || this.board().isOpen(cell)) this.open(cell);
    else this.flag(cell);
  }

  /** Opens a covered cell, or chords on a number. @param {number} cell */
  async open(cell) {
    const board = this.board();
    const targets = board.targets(cell);
    const chord = board.isOpen(cell);
    if (!this.allowed || !targets.length) return;
    const flagsAround = board.neighbours(cell).filter((other) => board.isFlagged(other)).length;
    if (chord && flagsAround !== board.tips[cell]) return;

    for (const target of targets) board.opening.add(target);
    this.changed();
    const accepted = await this.#send(chord ? "chord" : "click", { coordinates: board.pointOf(cell) });
    const release = () => {
      for (const target of targets) board.opening.delete(target);
      this.changed();
    };
    // A chord is accepted, and opens nothing, if a teammate has just moved one of its flags.
    if (!accepted) release();
    else if (chord) setTimeout(release, CHORD_LINGER_MS);
  }

  /** Sets or clears a flag. @param {number} cell */
  async flag(cell) {
    const board = this.board();
    if (!this.allowed || board.isOpen(cell) || board.hits.has(cell)) return;

    const checkState = !board.isFlagged(cell);
    const wish = { uid: checkState ? this.room.me : null };
    board.unconfirmed.set(cell, wish);
    this.changed();
    const accepted = await this.#send("check", { coordinates: board.pointOf(cell), checkState });
    if (accepted && board.flags.has(cell) !== checkState) board.setFlag(cell, wish.uid);
    if (board.unconfirmed.get(cell) === wish) board.unconfirmed.delete(cell);
    this.changed();
  }

  /** A teammate got there first, which would turn a click into a chord, or a flag into its removal. @param {number} cell */
  #changedUnderPress(cell) {
    const press = this.#press;
    return (
      press?.cell === cell && (press.round !== this.room.state.round || press.look !== this.#lookOf(cell))
    );
  }

  /** @param {number} cell */
  #lookOf(cell) {
    if (this.board().isOpen(cell)) return "open";
    return this.board().isFlagged(cell) ? "flagged" : "covered";
  }

  /** @param {string} type @param {object} data */
  async #send(type, data) {
    const reply = await this.room.request(type, data, { quiet: true });
    const { result, error, message } = reply;
    // Losing a race to a teammate needs no notice: the board shows what happened.
    if (message && error !== "illegal" && error !== "stale") this.room.notice(t(reply));
    return result;
  }
}
