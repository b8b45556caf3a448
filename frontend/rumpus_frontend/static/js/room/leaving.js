/** What Leave asks first, when leaving would cost someone something. */
import { fill, find, onClick } from "../../kit.js";
import { go } from "../navigation.js";
import { session } from "../net/session.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";
import { handOverRequest } from "./players.js";

const ANSWER_MS = 1500;

/** @param {import("./live-room.js").LiveRoom} room */
export async function confirmLeaving(room) {
  const timeout = new Promise((resolve) => setTimeout(resolve, ANSWER_MS, {}));
  const { devices = 1 } = await Promise.race([session.request("room.peek", { gid: room.gid }), timeout]);
  if (room.closed.aborted || document.querySelector("dialog[open]")) return;
  const { watching, players } = room.state;
  const others = players.filter(({ uid }) => uid !== room.me && !room.roster.person(uid)?.bot);
  const host = room.inCharge && others.length > 0;
  const playing = room.state.$room.underWay && players.some(({ uid }) => uid !== room.me);
  const elsewhere = devices > 1;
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
    button.onclick = async () => {
      const reply = await room.requestAnyRound(handOver ?? "", { target: uid });
      if (reply.result) room.leave();
    };
    find(question, ".heirs").append(button);
  }
  onClick(question, {
    confirm: room.leave,
    here: () => go("/"),
    end: () => room.requestAnyRound("room.close"),
  });
  openDialog("Leave the game?", question);
}
