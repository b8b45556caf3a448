/** The owner's switch that lists a room among the open tables. */
import { fill, find } from "../../kit.js";
import { t } from "../language.js";
import { tablesTemplate } from "../templates.js";
/** @import { LiveRoom } from "../room/live-room.js" */

/** @param {LiveRoom} room */
export function listingSwitch(room) {
  const panel = tablesTemplate("listing-switch");
  const input = find(panel, "input", HTMLInputElement);
  let asking = 0;
  const show = () => {
    const { listed = false, slow = false, rated = false } = room.state.$room;
    panel.hidden = !room.inCharge || rated || room.seats.max < 2;
    panel.classList.toggle("prominent", slow && room.count < room.seats.max);
    if (!asking) input.checked = listed;
    fill(panel, { slow, status: listed ? statusOf(room) : "" });
  };
  input.onchange = async () => {
    asking += 1;
    const reply = await room.requestAnyRound("room.list", { listed: input.checked }, { quiet: true });
    asking -= 1;
    fill(panel, { refusal: reply.result ? "" : t(reply) });
    // After a success, the `state` that follows shows it.
    if (!reply.result) show();
  };
  room.on("change", show);
  show();
  return panel;
}

/** @param {LiveRoom} room */
function statusOf(room) {
  // Translators: Here and in the next two texts, "it" is the room, as an open table that strangers can see.
  if (room.state.locked) return t("It is hidden while the room is locked.");
  return room.count < room.seats.max
    ? t("It is listed.")
    : t("It is shown whenever a person could take a seat.");
}
