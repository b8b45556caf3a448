/** The room's page: its bar and menu, the waiting screen, and the places for the game, the players and chat. */
import { fill, find, onClick } from "../../kit.js";
import { roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { openOptions } from "../options.js";
import { openDialog, show } from "../screens.js";
import { roomTemplate } from "../templates.js";
import { chatPanel } from "./chat.js";
import { confirmLeaving } from "./leaving.js";
import { mountPlainGame } from "./plain-game.js";
import { playersPanel } from "./players.js";
import { showRatingChange } from "./rating-change.js";
import { chooseNextGame } from "./switching.js";
/** @import { Game } from "../catalog.js" */
/** @import { LiveRoom } from "./live-room.js" */

/**
 * @param {LiveRoom} room
 * @param {Game} game
 * @param {Partial<import("../../contract.js").GameModule>} client
 * @param {{elsewhere: boolean, sit: () => void, becomeSecondPlayer: () => void}} visit
 */
export function showRoom(room, game, client, { elsewhere, sit, becomeSecondPlayer }) {
  const screen = fill(roomTemplate("room"), {
    title: game.title,
    code: room.gid,
    hasCode: room.tv && !room.state.matched,
    elsewhere,
  });
  // The game's slots and buttons are its own, so the shell fills and listens only beside them.
  const bar = find(screen, ".room-bar");
  const offer = find(screen, ".second-player");
  const broken = find(screen, ".broken");
  const freeSeat = find(screen, ".free-seat");
  const stage = Object.assign(document.createElement("div"), { className: "stage" });
  stage.dataset.game = game.game;
  screen.classList.toggle("wide", Boolean(client.wide) || room.tv);
  document.documentElement.toggleAttribute("data-tv", room.tv);
  room.closed.addEventListener("abort", () => document.documentElement.removeAttribute("data-tv"));

  onClick(offer, { second: becomeSecondPlayer, stay: () => offer.remove() });
  onClick(freeSeat, { sit });
  onClick(broken, { restart: () => room.request("restart") });
  onClick(bar, {
    invite: () => openDialog(room.state.matched ? "Invite spectators" : "Invite friends", room.invitation()),
    menu: () => openMenu(room),
    leave: () => confirmLeaving(room),
  });
  offerSeat(freeSeat, room, game);
  if (session.recorded) showRatingChange(find(bar, ".rating-change", HTMLAnchorElement), room);
  room.on("change", () => {
    fill(broken, { mayRestart: room.can("restart") }).hidden = !room.state.$room.broken;
    fill(bar, { watching: room.state.watching && !room.tv, locked: room.state.locked });
  });
  room.on("room.failed", ({ message }) => room.notice(message));

  find(screen, ".play-area").append(stage);
  const sidebar = find(screen, ".sidebar");
  sidebar.append(playersPanel(room, game));
  if (!room.tv) sidebar.append(chatPanel(room));
  if (!client.ownsWaiting) coverWhileWaiting(stage, room, game);
  show(screen, game.title);
  if (client.mount) client.mount(stage, room);
  else mountPlainGame(stage, room, game);
}

/**
 * Only the game knows whom it would admit, so a spectator's page asks whenever that may have changed.
 * @param {HTMLElement} offer
 * @param {LiveRoom} room
 * @param {Game} game
 */
function offerSeat(offer, room, { seats }) {
  let asked = "";
  room.on("change", async () => {
    const { watching, locked, players, round, screen } = room.state;
    const possible =
      watching && !room.tv && (players.length < seats.max || players.some(({ uid }) => uid === room.me));
    const situation = JSON.stringify([possible, locked, players.length, round, screen]);
    if (situation === asked) return;
    asked = situation;
    const glimpse = possible ? await session.request("room.peek", { gid: room.gid }) : null;
    if (situation === asked) offer.hidden = !glimpse?.result || glimpse.seat === "none";
  });
}

/**
 * @param {HTMLElement} stage
 * @param {LiveRoom} room
 * @param {Game} game
 */
function coverWhileWaiting(stage, room, { seats, web, requests }) {
  /** @type {HTMLElement | null} */
  let cover = null;
  room.on("change", () => {
    const { screen, matched, players } = room.state;
    stage.hidden = screen === "waiting" && (web || !Object.keys(requests).some(room.can));
    if (screen !== "waiting") {
      cover?.remove();
      cover = null;
      return;
    }
    if (!cover) {
      cover = roomTemplate("waiting");
      if (!matched) cover.append(room.invitation());
      onClick(cover, { start: () => room.request("start") });
      if (web) stage.before(cover);
      else stage.after(cover);
    }
    const missing = seats.min - players.length;
    const progress =
      missing > 0 ? `${missing} more needed to start.` : "The host can start now, or wait for more.";
    const privateHint =
      seats.max === 2
        ? "Send the link or the code. The game starts when they join."
        : `${players.length} of ${seats.max} seats taken. ${progress}`;
    const away = players.filter(({ connected }) => !connected).map(({ uid }) => room.nameOf(uid));
    const awaited = !matched && away.length > 0;
    let waitingFor = seats.max === 2 ? "a friend" : "players";
    if (awaited) waitingFor = new Intl.ListFormat("en").format(away);
    const full = players.length >= seats.max;
    fill(cover, {
      heading: matched ? "Found a game" : `Waiting for ${waitingFor}`,
      seats: matched || (awaited && full) ? "It starts as soon as everyone is here." : privateHint,
      mayStart: room.can("start"),
    });
  });
}

/** @param {LiveRoom} room */
function openMenu(room) {
  const { locked, watching } = room.state;
  const menu = fill(roomTemplate("room-menu"), {
    seated: !watching,
    mayLock: room.can("lock"),
    maySwitch: room.inCharge,
    lock: locked ? "Unlock the room" : "Lock the room",
  });
  find(menu, "a", HTMLAnchorElement).href = `${roomPath(room.gid)}?tv`;
  const dialog = openDialog("This room", menu);
  onClick(menu, {
    deviceLink: () => {
      dialog.close();
      room.linkDevice();
    },
    tv: () => dialog.close(),
    options: () => {
      dialog.close();
      openOptions();
    },
    switch: () => {
      dialog.close();
      chooseNextGame(room);
    },
    lock: () => {
      dialog.close();
      room.requestAnyRound("lock", { locked: !locked });
    },
  });
}
