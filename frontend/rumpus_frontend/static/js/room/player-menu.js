/** What one may do about a person in the room. */
import { confirmAction, fill, find, onClick } from "../../kit.js";
import { t } from "../language.js";
import { preferences, setMuted } from "../preferences.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";
/** @import { LiveRoom } from "./live-room.js" */

/**
 * @param {LiveRoom} room
 * @param {string} target a uid
 */
export function openPlayerMenu(room, target) {
  const { players, watching, locked, $room } = room.state;
  const muted = preferences.muted.includes(target);
  const other = target !== room.me;
  const human = !room.roster.person(target)?.bot;
  const player = players.find(({ uid }) => uid === target);
  // A watching host gets the spectators' `actions`, which lack the host's.
  const mayRemove = room.can("kick") || (room.inCharge && watching);
  const mayKick = mayRemove && other && !(player && room.inRatedRound);
  const person = room.roster.person(target);
  const seatable = room.choosesPlayers && Boolean(person?.watching && person.wantsSeat);
  // Only someone who is removed while away may return through a lock.
  const keptOut = locked && (player?.connected ?? true);
  const full = players.length >= room.seats.max;
  const menu = fill(roomTemplate("player-menu"), {
    // Translators: About one person, of any gender.
    mute: muted ? t("Unmute their chat") : t("Mute their chat"),
    mayMute: human && other,
    maySeat: seatable && !full,
    noSeat: seatable && full && room.isCrowd,
    // Translators: About one person, of any gender.
    seat: other ? t("Give them a seat") : t("Take a seat"),
    mayUnseat: mayUnseat(room, target),
    // Translators: About one person, of any gender.
    unseat: other ? t("Move them to the spectators") : t("Give up your seat and watch"),
    mayHandOver: room.inCharge && other && human && Boolean(player?.connected && handOverRequest(room)),
    mayKick,
    // Translators: About one person, of any gender.
    removal: keptOut ? t("They can join again once the room is unlocked.") : t("They can join again."),
    mayBan: mayKick && human && target !== $room.rightfulOwner,
  });
  const dialog = openDialog(room.nameOf(target), menu);
  Object.assign(find(dialog, "h2"), { dir: "auto", translate: false });
  /** @param {() => unknown} action */
  const closeAnd = (action) => () => {
    dialog.close();
    action();
  };
  /** @param {string} uid @param {boolean} seated */
  const seat = (uid, seated) => room.requestAnyRound("room.seat", { target: uid, seated });

  const replaceable =
    seatable && full && !room.isCrowd ? players.filter(({ uid }) => mayUnseat(room, uid)) : [];
  for (const { uid } of replaceable) {
    const button = fill(roomTemplate("swap"), { name: room.nameOf(uid) });
    button.onclick = closeAnd(async () => (await seat(uid, false)).result && seat(target, true));
    find(menu, "[data-do=seat]").before(button);
  }
  onClick(menu, {
    seat: closeAnd(() => seat(target, true)),
    unseat: closeAnd(() => seat(target, false)),
    mute: closeAnd(() => setMuted([target], !muted)),
    handOver: closeAnd(() => room.requestAnyRound(handOverRequest(room) ?? "", { target })),
    remove: closeAnd(() => room.requestAnyRound("kick", { target, ban: false })),
    ban: closeAnd(() => ban(room, target)),
  });
}

/**
 * Whether this page may move someone from their seat to the spectators now.
 * @param {LiveRoom} room
 * @param {string} target a uid
 */
export function mayUnseat(room, target) {
  const { players, owner, $room } = room.state;
  const isMaster = room.hosted && target === owner;
  const seated = players.some(({ uid }) => uid === target);
  return room.choosesPlayers && seated && !$room.underWay && !isMaster && !room.roster.person(target)?.bot;
}

/**
 * @param {LiveRoom} room
 * @param {string} target a uid
 */
async function ban(room, target) {
  const sure = await confirmAction({
    heading: t("Ban {name}?", { name: room.nameOf(target) }),
    // Translators: About one person, of any gender.
    message: t("They cannot come back to this room, or to the party's next games. A ban cannot be undone."),
    // Translators: About one person, of any gender.
    confirm: t("Ban them"),
    signal: room.closed,
  });
  if (sure) room.requestAnyRound("kick", { target, ban: true });
}

/**
 * The request that makes another the host, if there is one. A hosted game has its own.
 * @param {LiveRoom} room
 */
export function handOverRequest(room) {
  if (!room.hosted) return "room.handover";
  return room.can("handover") ? "handover" : null;
}
