/** Draws the game. The shell around it has the players, the chat and the invitation. */
import {
  fill,
  find,
  formatClock,
  loadStyles,
  loadTemplates,
  onClick,
  syncList,
  translator,
} from "/static/kit.js";
/** @import { Room } from "/static/contract.js" */
/** @import { Fields } from "./fields.js" */

// These look a text up in ../locales. The words in game.html are looked up as they stand.
const { t, tn } = translator(import.meta.url);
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

  const setClock = room.countdown((seconds) =>
    fill(page, { clock: seconds === null ? "" : formatClock(seconds) }),
  );
  room.on("state", ({ clock }) => setClock(clock ?? null));

  room.on("change", () => {
    // The screen `waiting` has none of the game's fields.
    if (room.state.turn === undefined) return;
    const { screen, scores, turn, pot, die, winners } = room.state;
    let headline = room.can("roll") ? t("Your turn") : t("{name}'s turn", { name: room.nameOf(turn) });
    if (screen === "over") {
      // A list becomes "Ann and Bob", in each language's own way.
      const names = winners.map((uid) => room.nameOf(uid));
      headline = names.length
        ? tn("{names} wins!", "{names} win!", names.length, { names })
        : t("Nobody wins!");
    }
    const goal = tn(
      "The first to {count} point wins.",
      "The first to {count} points wins.",
      room.properties.goal,
    );
    fill(page, { headline, pot, die: die ?? "?", goal });
    fill(page, { mayRoll: room.can("roll"), mayBank: room.can("bank"), mayRestart: room.can("restart") });
    const rows = Object.entries(scores).map(([uid, score]) => ({ uid, score, name: room.nameOf(uid) }));
    syncList(find(page, "ul"), rows, () => template("score"), fill);
    room.setTurn(room.can("roll"));
    room.announce(`${headline} ${t("The pot is {pot}.", { pot })}`);
  });
}
