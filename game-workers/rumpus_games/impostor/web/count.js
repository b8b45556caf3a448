/** The votes, shown one by one before the answer. The server keeps the time, so all screens go in step. */

import { fill, find } from "/static/kit.js";
import { arrange, listPeople, nameOf } from "./people.js";
import { formatNumber, t } from "./texts.js";
/** @import { Party } from "./party.js" */

const TICK_MS = 100;
const BEFORE_FIRST_MS = 1000;
const AFTER_LAST_MS = 1500;
/** How many tiles fit in one, two and three rows of a wide screen. */
const MOST_IN_ROWS = [4, 10, 18];

/**
 * @param {HTMLElement} section
 * @param {Party} room
 * @param {() => void} redraw is called when another vote is due, and when the count ends
 */
export function voteCount(section, room, redraw) {
  const list = find(section, ".candidates");
  let round = 0;
  let endsAt = 0;
  let timer = 0;

  const votes = () => room.state.result?.votes ?? room.state.votes;
  const isOn = () => Boolean(room.state.count) && Date.now() < endsAt;

  /** How many votes are out. It is one more than there are while the answer is awaited. */
  function progress() {
    const length = (room.state.count?.seconds ?? 0) * 1000;
    const elapsed = length - (endsAt - Date.now()) - BEFORE_FIRST_MS;
    const cast = Object.keys(votes()).length;
    const due = Math.ceil((cast * elapsed) / (length - BEFORE_FIRST_MS - AFTER_LAST_MS));
    return Math.max(0, Math.min(due, cast + 1));
  }

  room.closed.addEventListener("abort", () => clearInterval(timer));
  room.on("state", () => {
    const { count } = room.state;
    clearInterval(timer);
    // A replay ends with the result, so its clock would never reach the end of the count.
    if (!count || room.replay) return;
    // A later state that was slow to arrive must not take a vote back.
    endsAt = Math.min(Date.now() + count.left * 1000, round === room.state.round ? endsAt : Infinity);
    round = room.state.round;
    let drawn = progress();
    timer = setInterval(() => {
      const on = isOn();
      if (!on) clearInterval(timer);
      if (on && progress() === drawn) return;
      drawn = progress();
      redraw();
    }, TICK_MS);
  });

  function draw() {
    const { result, order } = room.state;
    const step = progress();
    const all = inOrderOfSuspense(votes());
    const out = all.slice(0, step);
    const latest = all[step - 1];
    const candidates = result ? Object.keys(result.points) : order;
    const votersOf = (/** @type {string} */ uid) =>
      out.filter(({ target }) => target === uid).map(({ voter }) => voter);
    const most = Math.max(1, ...candidates.map((uid) => votersOf(uid).length));
    const pause = step ? t("And the impostor is…") : t("Who voted for whom?");
    fill(section, {
      call: latest
        ? t("{voter} voted for {name}", {
            voter: nameOf(room, latest.voter),
            name: nameOf(room, latest.target),
          })
        : pause,
    });
    listPeople(list, "candidate", room, candidates, (tile, uid) => {
      const voters = votersOf(uid);
      tile.classList.toggle("latest", uid === latest?.target);
      tile.classList.toggle("ahead", voters.length === most);
      tile.classList.toggle("clear", !voters.length);
      fill(tile, { votes: formatNumber(voters.length) });
      listPeople(find(tile, ".voters"), "voter", room, voters);
    });
    const rows = 1 + MOST_IN_ROWS.filter((fit) => candidates.length > fit).length;
    arrange(list, Math.ceil(candidates.length / rows));
  }

  return { isOn, draw };
}

/**
 * Every suspect gets a first vote before any gets a second, so the outcome stays open as long as it can.
 * @param {Record<string, string>} votes
 */
function inOrderOfSuspense(votes) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  const laps = Object.entries(votes).map(([voter, target]) => {
    const lap = (totals.get(target) ?? 0) + 1;
    totals.set(target, lap);
    return { voter, target, lap };
  });
  const total = (/** @type {string} */ uid) => totals.get(uid) ?? 0;
  return laps.sort((one, other) => one.lap - other.lap || total(one.target) - total(other.target));
}
