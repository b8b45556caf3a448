/** The way back to each room in which the player has a seat: atop the home page, and before another game. */
import { fill, find, ignoreEarlyTaps, onClick } from "../../kit.js";
import { titleOf } from "../catalog.js";
import { t } from "../language.js";
import { roomPath } from "../navigation.js";
import { followHeldSeats, heldSeats } from "../room/held-seat.js";
import { openDialog } from "../screens.js";
import { homeTemplate } from "../templates.js";
/** @import { Game } from "../catalog.js" */
/** @import { Seat } from "../room/held-seat.js" */

export class WayBack {
  #screen;
  #games;
  #signal;
  /** @type {Seat[]} */
  #seats = [];
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  /** The rooms that the player was asked about, and chose not to go back to. @type {Set<string>} */
  #passedOver = new Set();

  /**
   * @param {HTMLElement} screen
   * @param {Game[]} games
   * @param {Seat[]} seats
   * @param {AbortSignal} signal aborted when the player leaves the home page
   */
  constructor(screen, games, seats, signal) {
    this.#screen = screen;
    this.#games = games;
    this.#signal = signal;
    this.#show(seats);
    followHeldSeats((latest) => this.#show(latest), signal, seats);
  }

  /**
   * @param {string} code of the room to be joined, as typed, or "" for a new room
   * @returns {Promise<boolean>} whether to begin another game. A player who has a round to play is asked.
   */
  async confirmAnotherGame(code) {
    if (this.#seats.some(({ gid }) => code.replaceAll(" ", "").includes(gid))) return true;
    this.#show(await heldSeats(this.#seats));
    if (this.#signal.aborted) return false;
    const seats = this.#seats.filter(({ gid, held, over }) => held && !over && !this.#passedOver.has(gid));
    if (!seats.length) return true;

    const question = homeTemplate("another-game");
    find(question, ".menu").prepend(...seats.map((seat) => this.#draw("seat-link", seat)));
    const dialog = ignoreEarlyTaps(openDialog(t("You are already in a game"), question));
    onClick(question, { another: () => dialog.close("another") });
    await new Promise((resolve) => dialog.addEventListener("close", resolve));
    if (dialog.returnValue !== "another") return false;
    for (const { gid } of seats) this.#passedOver.add(gid);
    return true;
  }

  /**
   * A row stays when its seat has gone, or the whole page would jump up.
   * @param {Seat[]} seats
   */
  #show(seats) {
    this.#seats = seats;
    for (const seat of seats.filter(({ gid }) => !this.#rows.has(gid))) {
      const row = this.#draw("held-seat", seat);
      this.#rows.set(seat.gid, row);
      // A row that comes late pushes the page down.
      if (this.#screen.isConnected) ignoreEarlyTaps(this.#screen);
      find(this.#screen, ".held-seats").append(row);
    }
    for (const [gid, row] of this.#rows) {
      const seat = seats.find((each) => each.gid === gid);
      row.dataset.seat = seat ? situationOf(seat) : "gone";
    }
  }

  /**
   * @param {string} template
   * @param {Seat} seat
   */
  #draw(template, { gid, game }) {
    const element = fill(homeTemplate(template), { game: titleOf(this.#games, game) });
    find(element, "a", HTMLAnchorElement).href = roomPath(gid);
    return element;
  }
}

/** @param {Seat} seat */
function situationOf({ held, open }) {
  if (!held) return "moved";
  return open ? "open" : "held";
}
