/** The player list, and what one may do about another player. */
import { fill, find, initial, onClick, syncList } from "../../kit.js";
import { preferenceEvents, preferences, setMuted } from "../preferences.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";
/** @import { Player } from "../../contract.js" */
/** @import { LiveRoom } from "./live-room.js" */

/** @type {Record<string, string>} */
const DEPARTURES = { disconnected: "is reconnecting", kicked: "was removed" };

/**
 * @param {LiveRoom} room
 * @param {import("../catalog.js").Game} game
 */
export function playersPanel(room, { bots, seats }) {
  const panel = roomTemplate("players");
  onClick(panel, { addBot: () => room.requestAnyRound("room.addbot") });

  /** @param {Player} player */
  const create = ({ uid }) => {
    const row = fill(roomTemplate("player"), { other: uid !== room.me && !room.tv });
    find(row, "button").onclick = () => openPlayerMenu(room, uid);
    return row;
  };

  /** @param {HTMLElement} row @param {Player} player */
  const update = (row, { uid, connected }) => {
    const name = room.nameOf(uid);
    const status = [
      uid === room.me && !room.tv && "you",
      uid === room.state.owner && "host",
      room.roster.person(uid)?.bot && "bot",
      !connected && "away",
      preferences.muted.includes(uid) && "muted",
    ];
    fill(row, {
      name,
      initial: initial(name),
      status: status.filter(Boolean).join(" · "),
      badge: room.badges[uid] ?? "",
    });
    row.dataset.color = String(room.colorOf(uid));
    row.classList.toggle("away", !connected);
    find(row, "button").ariaLabel = `Options for ${name}`;
  };

  const draw = () => {
    const { players } = room.state;
    // A player's own television is not another person.
    const others = room.roster.spectators.filter(
      ({ uid }) => uid !== room.state.owner && !players.some((player) => player.uid === uid),
    );
    const spectators = others.map((person) => ({ ...person, connected: true }));
    syncList(find(panel, "ul"), players, create, update);
    syncList(find(panel, ".spectators ul"), spectators, create, update);
    fill(panel, {
      mayAddBot: bots && room.inCharge && players.length < seats.max && !room.state.$room.underWay,
    });
    fill(panel, {
      count: players.length,
      empty: players.length === 0,
      watched: spectators.length > 0 && !room.tv,
      watchers: spectators.length,
    });
  };

  room.on("change", draw);
  room.on("badges", draw);
  let { owner } = room.state;
  room.on("state", (/** @type {import("../../contract.js").State} */ state) => {
    if (state.owner && state.owner !== owner) {
      room.notice(room.inCharge ? "You are the host now." : `${room.nameOf(state.owner)} is the host now.`);
    }
    owner = state.owner;
  });
  preferenceEvents.on("change", draw, room.closed);
  room.on("playerjoined", ({ uid }) => room.announce(`${room.nameOf(uid)} is here.`));
  room.on("playerleft", ({ uid, reason }) =>
    room.announce(`${room.nameOf(uid)} ${DEPARTURES[reason] ?? "has left"}.`),
  );
  return panel;
}

/**
 * @param {LiveRoom} room
 * @param {string} target a uid
 */
export function openPlayerMenu(room, target) {
  const muted = preferences.muted.includes(target);
  const human = !room.roster.person(target)?.bot;
  const present = room.state.players.some(({ uid, connected }) => uid === target && connected);
  const menu = fill(roomTemplate("player-menu"), {
    mute: muted ? "Unmute their chat" : "Mute their chat",
    human,
    mayHandOver: room.inCharge && human && present && handOverRequest(room) !== null,
    mayKick: room.can("kick"),
    mayBan: room.can("kick") && human,
  });
  const dialog = openDialog(room.nameOf(target), menu);
  /** @param {() => unknown} action */
  const closeAfter = (action) => () => {
    action();
    dialog.close();
  };
  onClick(menu, {
    mute: closeAfter(() => setMuted([target], !muted)),
    handOver: closeAfter(() => room.requestAnyRound(handOverRequest(room) ?? "", { target })),
    remove: closeAfter(() => room.requestAnyRound("kick", { target, ban: false })),
    ban: closeAfter(() => room.requestAnyRound("kick", { target, ban: true })),
  });
}

/**
 * The request that makes another the host, if there is one. A hosted game has its own.
 * @param {LiveRoom} room
 */
export function handOverRequest(room) {
  if (!room.hosted) return "room.handover";
  return room.can("handover") ? "handover" : null;
}
