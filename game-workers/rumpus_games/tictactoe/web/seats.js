/** The two players' plates above the board, with the move clock and the running score. */
import { fill, find, formatClock } from "/static/kit.js";
import { template } from "./templates.js";
import { t, texts, tn } from "./texts.js";
/** @import { Player, Room } from "/static/contract.js" */
/** @import { View } from "./game.js" */

const HURRY_SECONDS = 10;

export class Seats {
  #room;
  #plates = [template("seat"), template("seat")];
  #score = template("score");
  #myTurn = false;

  /**
   * @param {HTMLElement} element
   * @param {Room<{}>} room
   */
  constructor(element, room) {
    this.#room = room;
    for (const plate of this.#plates) find(plate, ".piece").append(template("symbols"));
    element.classList.toggle("slow", Boolean(room.properties.days));
    element.append(...this.#plates, this.#score);
    this.setClock = room.countdown((seconds) => this.#showClock(seconds));
  }

  /** @param {View} view */
  show(view) {
    const { marks: symbols, players, turn, result, watching, matched, locked, $room } = view;
    const room = this.#room;
    this.#myTurn = turn === room.me && !watching;
    const meFirst = Object.keys(symbols).sort((a, b) => Number(b === room.me) - Number(a === room.me));
    // Someone who has sat down since the last round waits in a seat that was left.
    const newcomers = players.filter(({ uid }) => !(uid in symbols));
    for (const [index, played] of meFirst.entries()) {
      const plate = this.#plates[index];
      const player = players.find(({ uid }) => uid === played) ?? newcomers.shift();
      const uid = player?.uid ?? played;
      const open = !player && !matched && !locked;
      const note = this.#noteOn(player, view);
      // Translators: in place of a player's name.
      if (open) fill(plate, { name: t("Open seat"), rating: "", note: watching ? "" : t("Invite a friend") });
      else fill(plate, { name: room.nameOf(uid), rating: room.ratingOf(uid), note });
      find(plate, ".piece").ariaLabel = symbols[played];
      plate.dataset.symbol = symbols[played];
      plate.classList.toggle("open", open);
      plate.classList.toggle("bot", uid.startsWith("bot-"));
      plate.classList.toggle("to-move", uid === turn);
      plate.classList.toggle("winner", !open && uid === result?.winner?.uid);
    }

    const [first, second] = meFirst.map((uid) => $room.wins?.[uid] ?? 0);
    const [firstName, secondName] = meFirst.map(room.nameOf);
    // The score stays while the plates name the two who made it, even if one has left.
    const gone = meFirst.some((uid) => !players.some((each) => each.uid === uid));
    const replaced = players.some(({ uid }) => !(uid in symbols)) || (gone && !matched && !locked);
    this.#score.hidden = first + second === 0 || replaced;
    this.#score.textContent = `${first.toLocaleString(texts.locale)} – ${second.toLocaleString(texts.locale)}`;
    const values = { firstName, first, secondName, second };
    // Translators: for screen readers, as in "Games won: Ann 2, Bob 1".
    this.#score.ariaLabel = t("Games won: {firstName} {first}, {secondName} {second}", values);
  }

  /**
   * @param {Player | undefined} player
   * @param {View} view
   */
  #noteOn(player, { watching, $room }) {
    // Translators: under the name of a player who has left the room. There is room for about 12 letters.
    if (!player) return t("left");
    // Translators: under the name of a player who is disconnected. There is room for about 12 letters.
    if (!player.connected && !this.#room.properties.days) return t("away");
    // Translators: under the player's own name.
    if (player.uid === this.#room.me && !watching) return t("you");
    // Translators: under a player's name. There is room for about 24 letters.
    return $room.restarts?.includes(player.uid) ? t("wants a rematch") : "";
  }

  /** @param {number | null} seconds */
  #showClock(seconds) {
    let clock = "";
    if (seconds !== null) {
      clock = this.#room.properties.days ? formatClock(seconds) : seconds.toLocaleString(texts.locale);
    }
    for (const plate of this.#plates) {
      fill(plate, { clock: plate.matches(".to-move") ? clock : "" });
      plate.classList.toggle("hurry", (seconds ?? 0) <= HURRY_SECONDS);
    }
    if (seconds === HURRY_SECONDS && this.#myTurn) {
      this.#room.announce(tn("{count} second left.", "{count} seconds left.", seconds));
    }
  }
}
