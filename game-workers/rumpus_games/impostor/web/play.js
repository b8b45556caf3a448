/** A round: the word, the speaking order, the timer and the vote. */

import { fill, find, ignoreEarlyTaps, onClick } from "/static/kit.js";
import { countdown } from "./countdown.js";
import { arrange, listPeople, nameOf, uidOf, whoIsAway } from "./people.js";
import { formatNumber, t, tn } from "./texts.js";
import { wordCard } from "./word-card.js";
/** @import { Party } from "./party.js" */

/**
 * @param {HTMLElement} section
 * @param {Party} room
 */
export function playScreen(section, room) {
  const resetCard = wordCard(find(section, ".word-card"), room);
  const setClock = countdown(find(section, ".clock time"), room);
  /** @type {string | null} */
  let ballot = null;
  let votedIn = 0;
  /** Someone who leaves keeps their row until the round ends, so that no button moves into its place. */
  let rows = room.state.order;
  let rowsOf = room.state.round;
  const list = ignoreEarlyTaps(find(section, ".order"));

  onClick(section, { vote: (button) => room.request("vote", { target: uidOf(button) }) });
  room.on("state", () => {
    setClock(room.state.clock);
    const { round, screen, voted, order } = room.state;
    if (round !== rowsOf) [rows, rowsOf] = [order, round];
    if (ballot && screen === "play" && round === votedIn && !order.includes(ballot)) {
      room.notice(
        t("{name} is out of the round, so your vote was dropped. Vote again.", { name: room.nameOf(ballot) }),
      );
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
    listPeople(list, "speaker", room, rows, (row, uid) => {
      const me = uid === room.me && !room.state.watching;
      // "(left)" after the name could add a line and move the buttons below, so only screen readers get it.
      const [shown, spoken] = [room.nameOf(uid), nameOf(room, uid)];
      const hasLeft = spoken !== shown;
      fill(row, {
        place: formatNumber(rows.indexOf(uid) + 1),
        name: shown,
        spoken: hasLeft ? spoken : "",
        me,
        // A second badge could add a line too.
        away: away.includes(uid) && !voted.includes(uid),
        voted: voted.includes(uid),
      });
      find(row, "bdi").setAttribute("aria-hidden", String(hasLeft));
      const button = find(row, "button");
      row.classList.toggle("out", !order.includes(uid));
      row.classList.toggle("voted", voted.includes(uid));
      button.toggleAttribute("disabled", !order.includes(uid));
      button.hidden = me || !room.can("vote");
      button.setAttribute("aria-pressed", String(uid === ballot));
      button.setAttribute("aria-label", t("Vote for {name}", { name: spoken }));
    });
    arrange(list);
  }

  return (/** @type {boolean} */ fresh) => {
    const { round, order, voted, clock, impostorCount, players, watching } = room.state;
    const dealt = room.can("vote");
    const first =
      dealt && rows[0] === room.me
        ? t("You go first")
        : t("{name} goes first", { name: room.nameOf(rows[0]) });
    if (fresh) resetCard();
    if (clock === 0 && !section.classList.contains("late")) room.announce(t("Time is up. Vote now."));
    section.classList.toggle("late", clock === 0);
    const impostors = tn("{count} impostor", "{count} impostors", impostorCount ?? 0);
    fill(section, {
      round: `${t("Round {round}", { round })} · ${impostors}`,
      title: first,
      running: clock !== 0,
      late: clock === 0,
      timed: clock !== null,
      dealt,
      onlooker: !dealt,
      "sitting-out": !dealt && !watching && players.some((player) => player.uid === room.me),
      tally: tn("{count} of {total} have voted", "{count} of {total} have voted", voted.length, {
        total: order.length,
      }),
    });
    Object.assign(find(section, "progress"), { max: order.length, value: voted.length });
    drawOrder();
  };
}
