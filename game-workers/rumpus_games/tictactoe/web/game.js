/** Tic-tac-toe's client. The server decides everything; this shows it. */
import { fill, find, onClick } from "/static/kit.js";
import { Board, CELL_NAMES } from "./board.js";
import { Seats } from "./seats.js";
import { template, load } from "./templates.js";
import { verdict } from "./verdict.js";
/** @import { Room, State } from "/static/contract.js" */
/** @import { ViewFields } from "./fields.js" */

/**
 * @typedef {"X" | "O"} PlayerSymbol
 * @typedef {State & ViewFields} View the latest `state`, with the pushes since then applied
 */

await load();

export const icon = new URL("icon.svg", import.meta.url);
export const position = 1;
export const options = false;
export const solo = [
  { label: "Easy bot", properties: { bot: "easy" } },
  { label: "Perfect bot", properties: { bot: "perfect" } },
];

/**
 * @param {HTMLElement} element
 * @param {Room<ViewFields>} room in which every screen has the fields, `waiting` too
 */
export function mount(element, room) {
  const page = template("game");
  const board = new Board(find(page, ".board"), (cell) => room.request("move", { cell }));
  const seats = new Seats(find(page, ".versus"), room);
  /** @type {View} */
  let view = room.state;
  let lastSpoken = "";
  element.append(page);
  onClick(page, {
    resign: () => room.request("resign"),
    rematch: () => room.request("restart"),
    home: room.leave,
    another: room.findOpponent,
  });

  /** @param {Partial<View>} changes @param {string} [news] what happened, for screen readers */
  const update = (changes, news = "") => {
    view = { ...view, ...changes };
    if (view.screen === "waiting") return;
    const myTurn = view.turn === room.me && !view.watching;
    const asked = view.rematch.includes(room.me);
    const { headline, detail } = verdict(view, room);
    const maySearch = view.screen !== "play" && view.matched && !view.watching;
    const focused = document.activeElement;
    fill(page, {
      headline,
      detail,
      mayResign: room.can("resign"),
      mayRematch: room.can("restart"),
      rematch: rematchLabel(view.rematch, room.me),
      over: view.screen !== "play" && !room.tv && !maySearch,
      maySearch,
    });
    find(page, "[data-do=rematch]").ariaDisabled = String(asked);
    board.show(view, myTurn ? view.marks[room.me] : null);
    seats.show(view);
    if ("clock" in changes) seats.setClock(view.clock);
    if (page.contains(focused) && focused?.closest("[hidden]")) board.focus();
    room.setTurn(myTurn);

    const status = `${headline} ${detail}`;
    if (news || status !== lastSpoken) room.announce(`${news} ${status}`.trim());
    lastSpoken = status;
  };

  room.on("state", update);
  room.on("change", ({ players }) => update({ players }));
  room.on("rematch", ({ uid }) => update({ rematch: [uid] }));
  room.on("moved", (move) =>
    update(move, `${move.board[move.lastMove]} takes ${CELL_NAMES[move.lastMove]}.`),
  );
}

/**
 * @param {string[]} askers
 * @param {string} me
 */
function rematchLabel(askers, me) {
  if (askers.includes(me)) return "Rematch offered";
  return askers.length ? "Accept rematch" : "Rematch";
}
