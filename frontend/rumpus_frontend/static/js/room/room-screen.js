/** The room's page: its bar and menu, the waiting screen, and the places for the game, the players and chat. */
import { fill, find, onClick } from "../../kit.js";
import { roomPath } from "../navigation.js";
import { openDialog, show } from "../screens.js";
import { roomTemplate } from "../templates.js";
import { chatPanel } from "./chat.js";
import { mountPlainGame } from "./plain-game.js";
import { playersPanel } from "./players.js";
/** @import { Game } from "../catalog.js" */
/** @import { LiveRoom } from "./live-room.js" */

/**
 * @param {LiveRoom} room
 * @param {Game} game
 * @param {Partial<import("../../contract.js").GameModule>} client
 * @param {{elsewhere: boolean, sit: () => void, becomeSecondPlayer: () => void}} visit
 */
export function showRoom(room, game, client, { elsewhere, sit, becomeSecondPlayer }) {
  const screen = fill(roomTemplate("room"), { title: game.title, code: room.gid, hasCode: room.tv && !room.state.matched, elsewhere });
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
    leave: () => confirmLeaving(room, game),
  });
  room.on("change", () => {
    const { watching, locked, matched, players } = room.state;
    const spectator = watching && !room.tv;
    freeSeat.hidden = !spectator || locked || matched || players.length >= game.seats.max;
    fill(broken, { mayRestart: room.can("restart") }).hidden = !room.state.$room?.broken;
    fill(bar, { watching: spectator, locked });
  });

  find(screen, ".play-area").append(stage);
  find(screen, ".sidebar").append(playersPanel(room), ...(room.tv ? [] : [chatPanel(room)]));
  if (!client.ownsWaiting) coverWhileWaiting(stage, room, game);
  show(screen, game.title);
  if (client.mount) client.mount(stage, room);
  else mountPlainGame(stage, room, game);
}

/**
 * @param {HTMLElement} stage
 * @param {LiveRoom} room
 * @param {Game} game
 */
function coverWhileWaiting(stage, room, { seats }) {
  /** @type {HTMLElement | null} */
  let cover = null;
  room.on("change", () => {
    const { screen, matched, players } = room.state;
    stage.hidden = screen === "waiting";
    if (!stage.hidden) {
      cover?.remove();
      cover = null;
      return;
    }
    if (!cover) {
      cover = roomTemplate("waiting");
      if (!matched) cover.append(room.invitation());
      onClick(cover, { start: () => room.request("start") });
      stage.before(cover);
    }
    const missing = seats.min - players.length;
    const progress = missing > 0 ? `${missing} more needed to start.` : "The host can start now, or wait for more.";
    const privateHint =
      seats.max === 2 ? "Send the link or the code. The game starts when they join." : `${players.length} of ${seats.max} seats taken. ${progress}`;
    fill(cover, {
      heading: matched ? "Found a game" : seats.max === 2 ? "Waiting for a friend" : "Waiting for players",
      seats: matched ? "It starts as soon as everyone is here." : privateHint,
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
    lock: locked ? "Unlock the room" : "Lock the room",
  });
  find(menu, "a", HTMLAnchorElement).href = `${roomPath(room.gid)}?tv`;
  const dialog = openDialog("This room", menu);
  onClick(menu, {
    link: () => {
      dialog.close();
      room.linkDevice();
    },
    tv: () => dialog.close(),
    lock: () => {
      dialog.close();
      room.requestAnyRound("lock", { locked: !locked });
    },
  });
}

/**
 * @param {LiveRoom} room
 * @param {Game} game
 */
function confirmLeaving(room, { hosted }) {
  const { screen, watching, players, owner } = room.state;
  const host = hosted && owner === room.me;
  const alone = players.every(({ uid }) => uid === room.me);
  const betweenRounds = screen === "waiting" || room.can("restart");
  if (watching || alone || (betweenRounds && !host)) return room.leave();
  const question = fill(roomTemplate("leave"), { host, player: !host });
  onClick(question, { confirm: room.leave });
  openDialog("Leave the game?", question);
}
