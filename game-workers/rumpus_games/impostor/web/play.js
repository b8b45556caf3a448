/** A round: the word, the speaking order, the timer and the vote. */

import { fill, find, onClick } from "/static/kit.js";
import { countdown } from "./countdown.js";
import { listPeople, nameOf, uidOf, whoIsAway } from "./people.js";
import { wordCard } from "./word-card.js";
/** @import { Party } from "./party.js" */

/**
 * @param {HTMLElement} section
 * @param {Party} room
 */
export function playScreen(section, room) {
  const hideWord = wordCard(find(section, ".word-card"), room);
  const setClock = countdown(find(section, ".clock"), room);
  /** @type {string | null} */
  let ballot = null;
  let votedIn = 0;

  onClick(section, { vote: (button) => room.request("vote", { target: uidOf(button) }) });
  room.on("state", () => {
    setClock(room.state.clock);
    const { round, screen, voted, order } = room.state;
    if (ballot && screen === "play" && round === votedIn && !order.includes(ballot)) {
      room.notice(`${room.nameOf(ballot)} is out of the round, so your vote was dropped. Vote again.`);
    }
    if (!voted.includes(room.me)) ballot = null;
    if (screen === "play") drawOrder();
  });
  room.on("ballot", ({ target }) => {
    ballot = target;
    votedIn = room.state.round;
    drawOrder();
  });

  function drawOrder() {
    const { order, voted } = room.state;
    const away = whoIsAway(room);
    listPeople(find(section, ".order"), "speaker", room, order, (row, uid) => {
      const me = uid === room.me && !room.state.watching;
      fill(row, { me, away: away.includes(uid), voted: voted.includes(uid) });
      const button = find(row, "button");
      button.hidden = me || !room.can("vote");
      button.setAttribute("aria-pressed", String(uid === ballot));
      button.setAttribute("aria-label", `Vote for ${nameOf(room, uid)}`);
    });
  }

  return (/** @type {boolean} */ fresh) => {
    const { round, order, voted, clock, impostorCount, players, watching } = room.state;
    const dealt = room.can("vote");
    const first = dealt && order[0] === room.me ? "You go first" : `${nameOf(room, order[0])} goes first`;
    if (fresh) hideWord();
    if (clock === 0 && !section.classList.contains("late")) room.announce("Time is up. Vote now.");
    section.classList.toggle("late", clock === 0);
    fill(section, {
      round: `Round ${round} · ${impostorCount} ${impostorCount === 1 ? "impostor" : "impostors"}`,
      title: clock === 0 ? "Time’s up. Vote!" : first,
      timed: clock !== null,
      dealt,
      onlooker: !dealt,
      "sitting-out": !dealt && !watching && players.some((player) => player.uid === room.me),
      tally: `${voted.length} of ${order.length} have voted`,
    });
    Object.assign(find(section, "progress"), { max: order.length, value: voted.length });
    drawOrder();
  };
}
