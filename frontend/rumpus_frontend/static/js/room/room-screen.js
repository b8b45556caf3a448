/** The room's page: its bar and menu, the waiting screen, and the places for the game, the players and chat. */
import { fill, find, onClick } from "../../kit.js";
import { carryFields } from "../carry-over.js";
import { textsOf } from "../catalog.js";
import { t, tn } from "../language.js";
import { roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { followVisibility } from "../notifications/in-room.js";
import { offerNotifications } from "../notifications/offer.js";
import { openOptions } from "../options.js";
import { hasRoundSoFar, offerRoundSoFar, roundSoFarPath } from "../replays/away.js";
import { openDialog, show } from "../screens.js";
import { roomTemplate } from "../templates.js";
import { showAbsences } from "./absences.js";
import { chatPanel } from "./chat.js";
import { offersPanel } from "./offers.js";
import { showOtherGames } from "./other-games.js";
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
 * @param {{elsewhere: boolean, seatRefusal: string, sit: () => void, becomeSecondPlayer: () => void}} visit
 */
export function showRoom(room, game, client, visit) {
  const texts = textsOf(game.game);
  const title = texts.t(game.title);
  const screen = fill(roomTemplate("room"), {
    title,
    code: room.gid,
    hasCode: room.tv && !room.state.matched,
  });
  // The game's slots and buttons are its own, so the shell fills and listens only beside them.
  const bar = find(screen, ".room-bar");
  const stage = Object.assign(document.createElement("div"), { className: "stage" });
  stage.dataset.game = game.game;
  texts.setLanguageOf(stage);
  screen.classList.toggle("wide", Boolean(client.wide) || room.tv);
  document.documentElement.toggleAttribute("data-tv", room.tv);
  room.closed.addEventListener("abort", () => document.documentElement.removeAttribute("data-tv"));

  onClick(bar, {
    invite: () =>
      openDialog(room.state.matched ? t("Invite spectators") : t("Invite friends"), room.invitation()),
    menu: () => openMenu(room, client),
    leave: room.leave,
  });
  showRole(bar, room, visit.seatRefusal);
  bar.after(offersPanel(room, client, visit));
  if (!room.tv) showOtherGames(screen, room);
  if (session.recorded) showRatingChange(bar, room);
  showAbsences(room);
  offerRoundSoFar(room, find(screen, ".offers"));
  offerNotifications(room, find(screen, ".slow-offers"));
  followVisibility(room);
  room.on("change", () => {
    const { locked, $room } = room.state;
    const mode = game.modes.find(({ name }) => name === $room.mode);
    fill(bar, { locked, mode: mode ? texts.t(mode.title) : "" });
    // Going away from a slow game is usual, so giving up the seat is in the menu instead.
    fill(bar, { home: room.keepsSeat, mayLeave: !room.keepsSeat });
  });
  room.on("room.failed", (failure) => room.notice(texts.t(failure)));

  find(screen, ".play-area").append(stage);
  const sidebar = find(screen, ".sidebar");
  sidebar.append(playersPanel(room, game));
  if (!room.tv) sidebar.append(chatPanel(room));
  if (!client.ownsWaiting) coverWhileWaiting(stage, room, game);
  show(screen, title);
  if (client.mount) client.mount(stage, room);
  else mountPlainGame(stage, room, game);
  carryDrafts(room, stage, sidebar);
}

/**
 * @param {LiveRoom} room
 * @param {HTMLElement} stage
 * @param {HTMLElement} sidebar
 */
function carryDrafts(room, stage, sidebar) {
  const { gid, me, closed } = room;
  const moment = () => [room.state.round, room.state.screen, room.state.actions];
  let drawn = false;
  // The game's handlers come first, and may make or clear its fields.
  room.on("change", () => {
    if (drawn) return;
    drawn = true;
    carryFields(`sidebar ${gid} ${me}`, sidebar, closed);
    carryFields(`stage ${gid} ${me}`, stage, closed, moment);
  });
}

/**
 * Tells someone who is given a seat, loses one or waits for one.
 * @param {HTMLElement} bar
 * @param {LiveRoom} room
 * @param {string} refusal why they were given no seat on arriving, if they asked for one
 */
function showRole(bar, room, refusal) {
  let was = { watching: room.state.watching, inLine: false };
  room.on("change", () => {
    const { watching, $room } = room.state;
    const { inLine } = room;
    const next = $room.people.filter(({ wantsSeat }) => wantsSeat).length === 1;
    fill(bar, {
      watching: watching && !room.tv,
      inLine,
      // Translators: A short badge, for a spectator who waits for a seat.
      place: next ? t("Next to play") : t("In line to play"),
    });
    const place = next ? t("You are next in line for a seat.") : t("You are in line for a seat.");
    if (was.watching && !watching) {
      room.notice(t("You have a seat now."));
    } else if (refusal || (watching && !was.watching) || (inLine && !was.inLine)) {
      room.notice([refusal, t("You are watching."), inLine ? place : ""].join(" ").trim());
    }
    refusal = "";
    was = { watching, inLine };
  });
}

/**
 * @param {HTMLElement} stage
 * @param {LiveRoom} room
 * @param {Game} game
 */
function coverWhileWaiting(stage, room, { web, requests }) {
  /** @type {HTMLElement | null} */
  let cover = null;
  room.on("change", () => {
    const { screen, matched } = room.state;
    stage.hidden = screen === "waiting" && (web || !Object.keys(requests).some(room.can));
    if (screen !== "waiting") {
      cover?.remove();
      cover = null;
      return;
    }
    if (!cover) {
      cover = roomTemplate("waiting");
      // A crowd is invited by its host, and the server need not make a QR code for each player.
      if (!matched && room.seesEveryone) cover.append(room.invitation());
      onClick(cover, { start: () => room.request("start") });
      if (web) stage.before(cover);
      else stage.after(cover);
    }
    fill(cover, {
      ...describeWait(room),
      mayClose: room.keepsSeat,
      mayStart: room.can("start"),
    });
  });
}

/** @param {LiveRoom} room */
function describeWait(room) {
  const { matched, players } = room.state;
  const { max } = room.seats;
  const names = players.filter(({ connected }) => !connected).map(({ uid }) => room.nameOf(uid));
  const awaited = !matched && !room.isCrowd && !room.slow && names.length > 0;
  const full = room.count >= max;

  let heading = max === 2 ? t("Waiting for a friend") : t("Waiting for players");
  if (matched) heading = t("Found a game");
  else if (awaited) heading = t("Waiting for {names}", { names });

  let seats = describeSeats(room);
  if (room.slow && (matched || full)) seats = t("It starts once everyone has joined.");
  else if (matched || (awaited && full)) seats = t("It starts as soon as everyone is here.");
  return { heading, seats };
}

/** @param {LiveRoom} room */
function describeSeats({ seats: { min, max }, count, countHere }) {
  if (max === 2) return t("Send the link or the code. The game starts when they join.");
  const taken = tn("{taken} of {count} seat taken.", "{taken} of {count} seats taken.", max, {
    taken: count,
  });
  let progress = t("The host can start now, or wait for more.");
  if (count < min) {
    // Translators: The number is of players. It follows "2 of 8 seats taken."
    progress = tn("{count} more needed to start.", "{count} more needed to start.", min - count);
  } else if (countHere < min) {
    progress = t("Too few are here to start.");
  }
  return `${taken} ${progress}`;
}

/**
 * @param {LiveRoom} room
 * @param {Partial<import("../../contract.js").GameModule>} client
 */
function openMenu(room, client) {
  const { locked, watching } = room.state;
  const menu = fill(roomTemplate("room-menu"), {
    seated: !watching,
    hasRoundSoFar: hasRoundSoFar(room),
    mayGiveUp: room.keepsSeat,
    mayLock: room.can("lock") || (room.inCharge && watching),
    maySwitch: room.inCharge && !room.inRatedRound,
    lock: locked ? t("Unlock the room") : t("Lock the room"),
  });
  find(menu, "[data-do=tv]", HTMLAnchorElement).href = `${roomPath(room.gid)}?tv`;
  find(menu, ".so-far", HTMLAnchorElement).href = roundSoFarPath(room);
  const dialog = openDialog(t("This room"), menu);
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
      chooseNextGame(room, client);
    },
    giveUp: () => {
      dialog.close();
      room.leave();
    },
    lock: () => {
      dialog.close();
      room.requestAnyRound("lock", { locked: !locked });
    },
  });
}
