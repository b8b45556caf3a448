/** Before the first round: the invitation, who is here, and how to play. */

import { fill, find } from "/static/kit.js";
import { listPeople } from "./people.js";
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
    const ready = room.can("newround") ? "Deal when everyone is in." : `${master.name} will deal the words.`;
    if (!invitee && !invitation.firstChild) invitation.append(room.invitation());
    invitation.hidden = invitee;
    fill(section, {
      title: invitee ? "You’re in!" : "Grab your phones!",
      status: missing > 0 ? `Waiting for ${missing} more ${missing > 1 ? "players" : "player"}…` : ready,
    });
    const uids = players.map((player) => player.uid);
    listPeople(find(section, ".arrivals"), "arrival", room, uids);
  };
}
