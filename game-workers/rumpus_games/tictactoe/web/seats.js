/** The two players' plates above the board, with the move clock. */
import { fill, find } from "/static/kit.js";
import { template } from "./templates.js";
/** @import { Room } from "/static/contract.js" */
/** @import { View } from "./game.js" */

const HURRY_SECONDS = 10;

export class Seats {
  #room;
  #plates = [template("seat"), template("seat")];
  #myTurn = false;

  /**
   * @param {HTMLElement} element
   * @param {Room<{}>} room
   */
  constructor(element, room) {
    this.#room = room;
    for (const plate of this.#plates) find(plate, ".piece").append(template("symbols"));
    element.append(...this.#plates);
    this.setClock = room.countdown((seconds) => this.#showClock(seconds));
  }

  /** @param {View} view */
  show({ marks: symbols, players, turn, result, watching }) {
    const room = this.#room;
    this.#myTurn = turn === room.me && !watching;
    const meFirst = Object.keys(symbols).sort((a, b) => Number(b === room.me) - Number(a === room.me));
    for (const [index, uid] of meFirst.entries()) {
      const plate = this.#plates[index];
      const player = players.find((each) => each.uid === uid);
      let note = "";
      if (!player) note = "left";
      else if (!player.connected) note = "reconnecting";
      else if (uid === room.me && !watching) note = "you";
      fill(plate, { name: room.nameOf(uid), note });
      find(plate, ".piece").ariaLabel = symbols[uid];
      plate.dataset.symbol = symbols[uid];
      plate.classList.toggle("to-move", uid === turn);
      plate.classList.toggle("winner", uid === result?.winner?.uid);
    }
  }

  /** @param {number | null} seconds */
  #showClock(seconds) {
    for (const plate of this.#plates) {
      fill(plate, { seconds: seconds !== null && plate.matches(".to-move") ? seconds : "" });
      plate.classList.toggle("hurry", (seconds ?? 0) <= HURRY_SECONDS);
    }
    if (seconds === HURRY_SECONDS && this.#myTurn) this.#room.announce(`${seconds} seconds left.`);
  }
}
