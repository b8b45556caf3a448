/** Draws the game. The shell around it has the players, the chat and the invitation. */
import { fill, find, loadStyles, loadTemplates, onClick, syncList } from "/static/kit.js";
/** @import { Room } from "/static/contract.js" */
/** @import { Fields } from "./fields.js" */

const template = await loadTemplates(new URL("game.html", import.meta.url));
await loadStyles(new URL("game.css", import.meta.url));

/**
 * @param {HTMLElement} element
 * @param {Room<Fields>} room
 */
export function mount(element, room) {
  const page = template("table");
  element.append(page);
  onClick(page, {
    roll: () => room.request("roll"),
    bank: () => room.request("bank"),
    again: () => room.request("restart"),
  });

  const setClock = room.countdown((seconds) => fill(page, { clock: seconds === null ? "" : `${seconds} s` }));
  room.on("state", ({ clock }) => setClock(clock ?? null));

  room.on("change", () => {
    // The screen `waiting` has none of the game's fields.
    if (room.state.turn === undefined) return;
    const { screen, scores, turn, pot, die, winners } = room.state;
    let headline = room.can("roll") ? "Your turn" : `${room.nameOf(turn)}'s turn`;
    if (screen === "over") {
      const names = winners.map((uid) => room.nameOf(uid)).join(" and ") || "Nobody";
      headline = `${names} ${winners.length > 1 ? "win" : "wins"}!`;
    }
    fill(page, { headline, pot, die: die ?? "?", goal: room.properties.goal });
    fill(page, { mayRoll: room.can("roll"), mayBank: room.can("bank"), mayRestart: room.can("restart") });
    const rows = Object.entries(scores).map(([uid, score]) => ({ uid, score, name: room.nameOf(uid) }));
    syncList(find(page, "ul"), rows, () => template("score"), fill);
    room.setTurn(room.can("roll"));
    room.announce(`${headline} The pot is ${pot}.`);
  });
}
