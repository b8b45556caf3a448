/** Tic-tac-toe's client. The server decides everything; this shows it. */
import { confirmAction, fill, find, ignoreEarlyTaps, onClick } from "/static/kit.js";
import { Board } from "./board.js";
import { Seats } from "./seats.js";
import { template, load } from "./templates.js";
import { t } from "./texts.js";
import { describeMove, verdict } from "./verdict.js";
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
export const ownsRematch = true;
export const solo = [
  { label: t("Easy bot"), properties: { bot: "easy" } },
  // Translators: a bot that never loses.
  { label: t("Perfect bot"), properties: { bot: "perfect" } },
];

/**
 * @param {HTMLElement} element
 * @param {Room<ViewFields>} room in which every screen has the fields, `waiting` too
 */
export function mount(element, room) {
  const page = template("game");
  const board = new Board(find(page, ".board"), play);
  const seats = new Seats(find(page, ".versus"), room);
  /** @type {View} */
  let view = room.state;
  /** The cell that was tapped, which shows its mark until the server has answered. @type {number | null} */
  let pending = null;
  /** Takes back the question about resigning. */
  let resigning = new AbortController();
  let lastSpoken = "";
  element.append(page);
  ignoreEarlyTaps(find(page, ".buttons"));
  onClick(page, {
    resign,
    rematch: () => room.request(view.$room.restarts?.includes(room.me) ? "room.withdraw" : "restart"),
    home: room.leave,
    another: room.findOpponent,
  });

  const isMyTurn = () => view.turn === room.me && !view.watching;

  /** @param {number} cell */
  async function play(cell) {
    if (pending !== null || room.replay) return;
    if (isMyTurn() && !view.board[cell]) {
      pending = cell;
      update({});
    }
    const { result } = await room.request("move", { cell });
    if (!result && pending === cell && !room.closed.aborted) {
      pending = null;
      update({});
    }
  }

  async function resign() {
    resigning = new AbortController();
    const confirmed = await confirmAction({
      heading: t("Resign?"),
      message: view.$room.rated
        ? t("You lose this game, and it counts for your rating.")
        : t("You lose this game."),
      confirm: t("Yes, resign"),
      cancel: t("Keep playing"),
      signal: resigning.signal,
    });
    if (confirmed) room.request("resign");
  }

  /** @param {Partial<View>} changes @param {string} [news] what happened, for screen readers */
  function update(changes, news = "") {
    const { round } = view;
    view = { ...view, ...changes };
    if (view.screen === "waiting") return;
    const myTurn = isMyTurn();
    if (pending !== null && (view.round !== round || !myTurn || view.board[pending])) pending = null;
    if (view.round !== round || !room.can("resign")) resigning.abort();
    const askers = view.$room.restarts ?? [];
    const { headline, detail } = verdict(view, room);
    const maySearch = view.screen !== "play" && view.matched && !view.watching && !room.replay;
    const focused = document.activeElement;
    page.dataset.screen = view.screen;
    page.style.setProperty("--headline-letters", String(widthInLetters(headline)));
    page.style.setProperty("--detail-letters", String(widthInLetters(detail)));
    fill(page, {
      headline,
      detail,
      mayResign: room.can("resign") && !room.replay,
      mayRematch: room.can("restart"),
      rematch: rematchLabel(askers, room.me),
      over: view.screen !== "play" && !room.tv && !room.replay && !maySearch,
      maySearch,
    });
    find(page, "[data-do=rematch]").classList.toggle("primary", !askers.includes(room.me));
    board.show(view, myTurn ? view.marks[room.me] : null, pending);
    seats.show(view);
    if ("clock" in changes) seats.setClock(view.clock);
    if (page.contains(focused) && focused?.closest("[hidden]")) board.focus();
    room.setTurn(myTurn);

    const status = `${headline} ${detail}`;
    if (news || status !== lastSpoken) room.announce(`${news} ${status}`.trim());
    lastSpoken = status;
  }

  room.on("state", update);
  room.on("change", ({ players, $room }) => update({ players, $room }));
  room.on("ratings", () => update({}));
  room.on("moved", (move) => update(move, describeMove(move.board[move.lastMove], move.lastMove)));
  room.closed.addEventListener("abort", () => resigning.abort());
}

/**
 * A Chinese, Japanese or Korean character is about as wide as two Latin letters.
 * @param {string} text
 */
function widthInLetters(text) {
  return text.replace(/[\u2e80-\ud7af\uff01-\uff60]/g, "..").length || 1;
}

/**
 * @param {string[]} askers
 * @param {string} me
 */
function rematchLabel(askers, me) {
  // Translators: takes back an offer of a rematch.
  if (askers.includes(me)) return t("Withdraw offer");
  return askers.length ? t("Accept rematch") : t("Rematch");
}
