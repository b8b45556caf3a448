/** What every way out of a room asks first, when leaving would cost someone something. */
import { fill, find, onClick } from "../../kit.js";
import { t } from "../language.js";
import { go } from "../navigation.js";
import { session } from "../net/session.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";
import { handOverRequest } from "./player-menu.js";
/** @import { LiveRoom } from "./live-room.js" */

const ANSWER_MS = 1500;
const HEIRS_IN_A_CROWD = 3;

/**
 * @param {LiveRoom} room
 * @param {() => void} leave gives up the seat
 */
export async function confirmLeaving(room, leave) {
  const timeout = new Promise((resolve) => setTimeout(resolve, ANSWER_MS, {}));
  const { devices = 1 } = await Promise.race([session.request("room.peek", { gid: room.gid }), timeout]);
  // A second press may have asked already.
  if (room.closed.aborted || document.querySelector("dialog[open] .heirs")) return;
  const { watching, players } = room.state;
  const others = players.filter(({ uid }) => uid !== room.me && !room.roster.person(uid)?.bot);
  const host = hostsOthers(room);
  const playing = room.state.$room.underWay && !watching;
  const elsewhere = devices > 1 && !watching;
  if (!(host || playing || elsewhere || room.keepsSeat)) return leave();

  const master = host && room.hosted;
  const handOver = handOverRequest(room);
  const heirs = master && handOver ? others.filter(({ connected }) => connected) : [];
  const offered = room.isCrowd ? heirs.slice(0, HEIRS_IN_A_CROWD) : heirs;
  const question = fill(roomTemplate("leave"), {
    moreHeirs: offered.length < heirs.length,
    slow: room.keepsSeat,
    elsewhere,
    player: playing && !master,
    owner: host && !master,
    master,
    mayEnd: master && !room.inRatedRound,
    mayLeave: !master || room.inRatedRound,
    confirm: leavingLabel(room, elsewhere),
  });
  for (const { uid } of offered) {
    const button = fill(roomTemplate("heir"), { name: room.nameOf(uid) });
    button.onclick = async () => {
      const reply = await room.requestAnyRound(handOver ?? "", { target: uid });
      if (reply.result) leave();
    };
    find(question, ".heirs").append(button);
  }
  onClick(question, {
    confirm: leave,
    here: () => go("/"),
    end: () => room.requestAnyRound("room.close"),
  });
  openDialog(room.keepsSeat ? t("Give up your seat?") : t("Leave the game?"), question);
}

/**
 * @param {LiveRoom} room
 * @param {boolean} elsewhere
 */
function leavingLabel(room, elsewhere) {
  if (room.keepsSeat) return t("Give up my seat");
  return elsewhere ? t("Leave on every device") : t("Leave the game");
}

/**
 * What to ask before a link or Back steps out of the room. That keeps the seat, but in a live room only for a while.
 * @param {LiveRoom} room
 * @param {string} [path] where the link leads
 */
export function stepOutQuestion(room, path = "") {
  if (room.closed.aborted || room.slow) return null;
  const playing = room.state.$room.underWay && room.state.players.some(({ uid }) => uid === room.me);
  // The home page asks this of a player who goes to another game from there.
  if (path.startsWith("/r/") && playing && !room.state.watching) {
    return {
      heading: t("Go to another game?"),
      message: t("A round is under way here. If you stay away, you may lose it."),
      confirm: t("Go to the other game"),
      cancel: t("Stay here"),
      signal: room.closed,
    };
  }
  if (!hostsOthers(room)) return null;
  return {
    // Translators: A party is a group of friends who go from game to game together. To step away is to go for a while.
    heading: t("Step away from your party?"),
    message: room.hosted
      ? t("You are the host. If you stay away for long, the party ends for everyone.")
      : t("You are the host. If you stay away for long, someone else takes over."),
    confirm: t("Step away"),
    cancel: t("Stay here"),
    signal: room.closed,
  };
}

/** @param {LiveRoom} room */
function hostsOthers(room) {
  const company = [...room.party, ...room.roster.spectators.map(({ uid }) => uid)];
  return room.inCharge && company.some((uid) => uid !== room.me);
}
