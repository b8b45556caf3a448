/** Minesweeper's client: joins the room's pushes, the controls and the picture to one board. */

import { fill, find, ignoreEarlyTaps, onClick } from "/static/kit.js";
import { Aim } from "./aim.js";
import { Board } from "./board.js";
import { stopwatch } from "./clock.js";
import { showCursors } from "./cursors.js";
import { recallFlagMode, rememberFlagMode } from "./flagmode.js";
import { listenToKeyboard, ZOOM_STEP } from "./keyboard.js";
import { listenToMouse } from "./mouse.js";
import { Moves } from "./moves.js";
import { askForNewBoard } from "./newboard.js";
import { describeBoard, USUAL } from "./options.js";
import { Painter } from "./painter.js";
import { showSummary } from "./summary.js";
import { clone, load } from "./templates.js";
import { t, texts, tn } from "./texts.js";
import { listenToTouch } from "./touch.js";
import { Viewport } from "./viewport.js";

/**
 * @typedef {object} Fields
 * @property {number | null} seconds
 * @property {number} lives
 * @property {import("./summary.js").Summary | null} summary
 * @property {string[] | null} scorers
 */
/** @typedef {import("/static/contract.js").Room<Fields>} MinesRoom */
/** @typedef {{viewport: Viewport, moves: Moves, aim: Aim, signal: AbortSignal}} Controls */

export { options } from "./options.js";
await load();

// Made once, since every frame uses them.
const NUMBER = new Intl.NumberFormat(texts.locale, { useGrouping: false });
const PERCENT = new Intl.NumberFormat(texts.locale, { style: "percent" });

export const icon = new URL("icon.svg", import.meta.url);
export const position = 2;
export const solo = [{ label: t("Play alone"), properties: USUAL }];
export const wide = true;

/** @param {MinesRoom} room */
export function lostOnSwitch(room) {
  return begun.get(room)?.() ? t("The board that is being played will be lost.") : undefined;
}

/** Whether a room's board is part cleared, which `state` does not say. @type {WeakMap<MinesRoom, () => boolean>} */
const begun = new WeakMap();

/** @param {HTMLElement} element @param {MinesRoom} room */
export function mount(element, room) {
  const root = element.appendChild(clone("screen"));
  const signal = room.closed;
  let board = new Board(room.properties);
  let usercount = 0;
  let about = "";
  /** False while a `join` replays the past, which is not news. */
  let live = false;
  let frame = 0;
  /** The round whose opening has been brought into sight. A reconnection must not scroll to it again. */
  let revealed = 0;
  let announced = false;

  const current = () => board;
  const redraw = () => {
    if (!frame) frame = requestAnimationFrame(draw);
  };
  const viewport = new Viewport(root, redraw, signal);
  const painter = new Painter(root, viewport, (uid) => room.colorOf(uid));
  const moves = new Moves(room, current, redraw);
  const aim = new Aim(viewport, room, current, redraw);
  const setClock = stopwatch(find(root, ".mines-clock"), room);
  const card = ignoreEarlyTaps(find(root, ".mines-summary"));
  ignoreEarlyTaps(find(root, ".mines-middle"));
  begun.set(room, () => board.openCount > 0 && !board.outcome);

  function draw() {
    frame = 0;
    if (signal.aborted) return;
    painter.paint(board);
    aim.draw();
    const { mineCount, lives } = room.properties;
    const laying = !board.openCount && board.opening.size > 0;
    const cleared = Math.floor((100 * board.openCount) / (board.tips.length - mineCount)) / 100;
    fill(root, {
      minesLeft: NUMBER.format(board.minesLeft),
      hasLives: lives > 1,
      lives: NUMBER.format(board.outcome === "lost" ? 0 : lives - board.hits.size),
      about,
      // Translators: how much of the board has been opened, as in "40% clear". There is room for about 25 letters.
      progress: !laying ? t("{percent} clear", { percent: PERCENT.format(cleared) }) : t("Laying mines…"),
    });
  }

  function describeRoom() {
    const players = tn("{count} player", "{count} players", usercount);
    // Translators: a kind of board, which logic alone can clear. It follows the board's size.
    const kind = room.properties.noGuess ? [t("no guessing")] : [];
    about = [describeBoard(room.properties), ...kind, players].join(" · ");
  }

  function drawScreen() {
    const { screen, summary, owner, $room } = room.state;
    const watching = room.state.watching || room.replay;
    const offered = $room.restarts?.includes(room.me) ?? false;
    root.dataset.screen = screen;
    fill(root, {
      ended: summary !== null,
      playing: summary === null,
      underWay: summary === null || watching,
      canRestart: summary !== null && !watching && !offered,
      offered: summary !== null && !watching && offered,
      canSearch: summary !== null && !watching && room.state.matched,
      canFlag: !watching,
      isCreator: owner === room.me && !watching,
    });
    return summary && showSummary(root, room, summary);
  }

  function playAgain() {
    if (!room.state.summary || !room.can("restart")) return;
    // Two players often ask at once, and the second has nothing to be told.
    room.request("restart", {}, { quiet: true }).then((reply) => {
      if (reply.message && reply.error !== "stale") room.notice(t(reply));
    });
    viewport.scroller.focus({ preventScroll: true });
  }

  /** @param {boolean} on */
  function setFlagMode(on) {
    moves.flagMode = on;
    find(root, "[data-do=flagMode]").setAttribute("aria-pressed", String(on));
  }

  /** The count of lives that are left is untrue once its board has ended or been replaced. */
  function withdrawLivesNotice() {
    if (board.hits.size && !board.outcome) room.notice("");
  }

  /** @param {string} type @param {(data: any) => unknown} handler */
  const on = (type, handler) =>
    room.on(type, (data) => {
      handler(data);
      redraw();
    });
  on("join", () => {
    withdrawLivesNotice();
    board = new Board(room.properties);
    live = false;
    describeRoom();
    viewport.show(board.width, board.height);
    painter.forget();
  });
  // A flag has the colour of its owner's seat.
  on("room.person", () => painter.forget());
  on("change", drawScreen);
  on("state", ({ seconds, summary }) => {
    setClock(seconds ?? 0, seconds !== null && !summary);
    if (live && summary && !announced) room.announce(drawScreen() ?? "");
    announced = summary !== null;
  });
  on("opencells", ({ cells }) => {
    if (live && !board.openCount) setClock(0, true);
    if (revealed !== room.state.round) viewport.reveal(cells);
    revealed = room.state.round;
    board.open(cells);
  });
  on("checkcell", ({ cells, checkState, uid }) =>
    board.setFlag(board.cellAt(cells), checkState ? uid : null),
  );
  on("minehit", ({ x, y, uid, lives }) => {
    board.hits.add(board.cellAt({ x, y }));
    const name = room.nameOf(uid);
    const hit = uid === room.me ? t("You hit a mine.") : t("{name} hit a mine.", { name });
    const left = tn("{count} life left.", "{count} lives left.", lives);
    if (live) room.notice(`${hit} ${left}`);
  });
  on("endgame", ({ result, mine = [] }) => {
    if (live) withdrawLivesNotice();
    board.end(result, mine);
    if (!result) viewport.reveal([{ x: mine[0][0], y: mine[0][1] }]);
  });
  on("dealfailed", (sentence) => {
    board.opening.clear();
    room.notice(t(sentence));
  });
  on("gameinfo", (info) => {
    usercount = info.usercount;
    describeRoom();
    live = true;
  });

  const controls = { viewport, moves, aim, signal };
  listenToMouse(controls);
  listenToTouch(controls);
  listenToKeyboard(controls, playAgain);
  showCursors(root, room, current);
  setFlagMode(recallFlagMode(room.gid));
  onClick(root, {
    playAgain,
    another: room.findOpponent,
    newBoard: () => askForNewBoard(root, room),
    details: () => {
      card.scrollIntoView({ block: "nearest" });
      card.focus();
    },
    flagMode: () => {
      setFlagMode(!moves.flagMode);
      rememberFlagMode(room.gid, moves.flagMode);
    },
    zoomIn: () => viewport.zoom(ZOOM_STEP),
    zoomOut: () => viewport.zoom(1 / ZOOM_STEP),
  });
  onRestyle(signal, () => {
    painter.forget();
    redraw();
  });
}

/** Calls back when the theme changes or a font arrives. @param {AbortSignal} signal @param {() => void} callback */
function onRestyle(signal, callback) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", callback, { signal });
  // Safari sends no `loadingdone`.
  document.fonts.ready.then(callback);
  const observer = new MutationObserver(callback);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  signal.addEventListener("abort", () => observer.disconnect());
}
