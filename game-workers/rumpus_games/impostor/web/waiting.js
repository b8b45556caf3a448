/** Before the first round: the invitation, who is here, and how to play. */

import { fill, find } from "/static/kit.js";
import { listPeople } from "./people.js";
import { t, tn } from "./texts.js";
/** @import { Party } from "./party.js" */

export const FEWEST_PLAYERS = 3;

/**
 * @param {HTMLElement} section
 * @param {Party} room
 */
export function waitingScreen(section, room) {
  const invitation = find(section, ".invitation-holder");
  return () => {
    const { players, master } = room.state;
    const missing = FEWEST_PLAYERS - players.length;
    const invitee = !room.can("newround") && !room.state.watching;
    const ready = room.can("newround")
      ? t("Deal when everyone is in.")
      : t("{name} will deal the words.", { name: room.translateName(master) });
    if (!invitee && !invitation.firstChild) invitation.append(room.invitation());
    invitation.hidden = invitee;
    fill(section, {
      title: invitee ? t("You’re in!") : t("Grab your phones!"),
      status:
        missing > 0
          ? tn("Waiting for {count} more player…", "Waiting for {count} more players…", missing)
          : ready,
    });
    const uids = players.map((player) => player.uid);
    listPeople(find(section, ".arrivals"), "arrival", room, uids);
  };
}
