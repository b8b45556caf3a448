/** The player list, and what one may do about another player. */
import { fill, find, initial, onClick, syncList } from "../../kit.js";
import { preferenceEvents, preferences, setMuted } from "../preferences.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";
/** @import { Player } from "../../contract.js" */
/** @import { LiveRoom } from "./live-room.js" */

/** @type {Record<string, string>} */
const DEPARTURES = { disconnected: "is reconnecting", kicked: "was removed" };

/** @param {LiveRoom} room */
export function playersPanel(room) {
  const panel = roomTemplate("players");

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
      !connected && "away",
      preferences.muted.includes(uid) && "muted",
    ];
    fill(row, { name, initial: initial(name), status: status.filter(Boolean).join(" · "), badge: room.badges[uid] ?? "" });
    row.dataset.color = String(room.colorOf(uid));
    row.classList.toggle("away", !connected);
    find(row, "button").ariaLabel = `Options for ${name}`;
  };

  const draw = () => {
    const { players } = room.state;
    syncList(find(panel, "ul"), players, create, update);
    fill(panel, { count: players.length, empty: players.length === 0 });
  };

  room.on("change", draw);
  room.on("badges", draw);
  preferenceEvents.on("change", draw, room.closed);
  room.on("playerjoined", ({ uid }) => room.announce(`${room.nameOf(uid)} is here.`));
  room.on("playerleft", ({ uid, reason }) => room.announce(`${room.nameOf(uid)} ${DEPARTURES[reason] ?? "has left"}.`));
  return panel;
}

/**
 * @param {LiveRoom} room
 * @param {string} target a uid
 */
export function openPlayerMenu(room, target) {
  const muted = preferences.muted.includes(target);
  const menu = fill(roomTemplate("player-menu"), { mute: muted ? "Unmute their chat" : "Mute their chat", mayKick: room.can("kick") });
  const dialog = openDialog(room.nameOf(target), menu);
  /** @param {() => unknown} action */
  const closeAfter = (action) => () => {
    action();
    dialog.close();
  };
  onClick(menu, {
    mute: closeAfter(() => setMuted([target], !muted)),
    remove: closeAfter(() => room.requestAnyRound("kick", { target, ban: false })),
    ban: closeAfter(() => room.requestAnyRound("kick", { target, ban: true })),
  });
}
