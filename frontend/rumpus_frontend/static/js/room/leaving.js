/** What Leave asks first, when leaving would cost someone something. */
import { fill, find, onClick } from "../../kit.js";
import { go } from "../navigation.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";
import { handOverRequest } from "./players.js";

/** @param {import("./live-room.js").LiveRoom} room */
export function confirmLeaving(room) {
  const { watching, players } = room.state;
  const others = players.filter(({ uid }) => uid !== room.me && !room.roster.person(uid)?.bot);
  const host = room.inCharge && others.length > 0;
  const playing = room.state.$room?.underWay !== false && players.some(({ uid }) => uid !== room.me);
  const elsewhere = (room.roster.person(room.me)?.devices ?? 0) > 1;
  if (watching || !(host || playing || elsewhere)) return room.leave();

  const master = host && room.hosted;
  const handOver = handOverRequest(room);
  const heirs = master && handOver ? others.filter(({ connected }) => connected) : [];
  const question = fill(roomTemplate("leave"), {
    elsewhere,
    player: playing && !master,
    owner: host && !master,
    master,
    notMaster: !master,
    confirm: elsewhere ? "Leave on every device" : "Leave the game",
  });
  for (const { uid } of heirs) {
    const button = fill(roomTemplate("heir"), { name: room.nameOf(uid) });
    button.onclick = async () => (await room.requestAnyRound(handOver ?? "", { target: uid })).result && room.leave();
    find(question, ".heirs").append(button);
  }
  onClick(question, {
    confirm: room.leave,
    here: () => go("/"),
    end: () => room.requestAnyRound("room.close"),
  });
  openDialog("Leave the game?", question);
}
