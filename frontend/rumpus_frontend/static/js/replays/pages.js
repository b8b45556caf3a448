/** The two pages that play frames: a round's replay, and the round so far in a slow room. */
import { fill, find, onClick } from "../../kit.js";
import { t, tc } from "../language.js";
import { notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { Roster } from "../room/roster.js";
import { showLoading } from "../screens.js";
import { replaysTemplate } from "../templates.js";
import { readAddress, urlOf } from "./address.js";
import { eventfulAbsences, fetchOwnRound } from "./away.js";
import { fetchPatiently, showNoReplay } from "./fetching.js";
import { showReplayScreen } from "./screen.js";
import { openSharing } from "./sharing.js";
/** @import { Refused, Replay } from "../../client/index.js" */
/** @import { Address } from "./address.js" */

/** Safari limits how often the address may change. */
const ADDRESS_DELAY_MS = 300;

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {{choosingSeat?: boolean}} handover
 */
export async function showReplay(id, signal, { choosingSeat = false }) {
  const address = readAddress(id);
  if (!choosingSeat) showLoading(t("Fetching the replay"));
  let view;
  try {
    view = await fetchView(address, signal);
  } catch (error) {
    if (!signal.aborted) showNoSuchReplay(error);
    return;
  }
  const { replay, seat, names } = view;
  const tools = fill(replaysTemplate("replay-tools"), { hasSeats: replay.seats.length > 0 });
  const playback = await showReplayScreen(
    replay,
    { seat, time: address.time, subtitle: tc("noun", "Replay"), tools },
    signal,
  );
  if (!playback) return;
  if (address.seat && address.seat !== seat) {
    notice(t("That seat is private, so you are watching as a spectator."));
  }

  const here = () => ({ ...address, time: playback.time });
  const seats = find(tools, "select", HTMLSelectElement);
  for (const uid of replay.seats) {
    seats.append(Object.assign(new Option(names.nameOf(uid), uid), { dir: "auto" }));
  }
  seats.value = seat;
  if (choosingSeat) seats.focus();
  seats.onchange = () => {
    const { href } = urlOf({ ...here(), seat: seats.value });
    go(href, { replace: true, handover: { choosingSeat: true } });
  };
  onClick(tools, {
    share: () => {
      playback.pause();
      openSharing(here(), replay.canShare);
    },
  });

  // A reload comes back to the same moment.
  let timer = 0;
  playback.events.on("change", () => {
    clearTimeout(timer);
    timer = setTimeout(
      () => signal.aborted || history.replaceState(null, "", urlOf(here())),
      ADDRESS_DELAY_MS,
    );
  });
}

/** @param {unknown} error */
function showNoSuchReplay(error) {
  showNoReplay(
    error,
    t(
      "It may be private, or its link may have been revoked. Ask one of its players for a link. If the round has only just ended, give it a moment.",
    ),
  );
}

/**
 * The spectator's frames come first, since their answer says which seats this viewer may take.
 * @param {Address} address
 * @param {AbortSignal} signal
 */
async function fetchView({ id, seat: wanted, link }, signal) {
  let told = false;
  /** A private round looks like one that is still being stored. So the page says so at once, and tries on. */
  const tell = (/** @type {Refused} */ error) => {
    if (error.error === "not_found" && !told && !signal.aborted) {
      told = true;
      showNoSuchReplay(error);
    }
    throw error;
  };
  const fetchFor = (/** @type {string} */ seat) =>
    fetchPatiently(() => session.fetchReplay(id, { seat, link, signal }).catch(tell), signal);
  const watched = await fetchFor("");
  const seat = watched.seats.find((uid) => uid === (wanted ?? session.identity.uid)) ?? "";
  return { replay: seat ? await fetchFor(seat) : watched, seat, names: rosterOf(watched) };
}

/**
 * Everyone who had a seat by the end of the round.
 * @param {Replay} replay
 */
function rosterOf({ frames }) {
  const roster = new Roster();
  roster.update(frames.findLast(({ type }) => type === "state")?.data.$room.people);
  return roster;
}

/**
 * The page steps out of the room meanwhile, since a game is mounted only once at a time. A slow room holds the seat.
 * @param {string} gid
 * @param {AbortSignal} signal
 */
export async function showRoundSoFar(gid, signal) {
  const resultId = new URLSearchParams(location.search).get("away") ?? "";
  const back = replaysTemplate("back-to-room");
  back.onclick = () => go(roomPath(gid), { replace: true, handover: { invited: true } });
  showLoading(t("Fetching the round so far"));
  let replay;
  try {
    replay = await fetchPatiently(() => fetchOwnRound(gid, resultId, signal), signal);
  } catch (error) {
    if (!signal.aborted) showNoReplay(error, t("The round has ended, or you have no seat in it."), back);
    return;
  }
  const seat = session.identity.uid;
  const time = eventfulAbsences(replay.frames, seat).at(-1)?.left ?? 0;
  await showReplayScreen(replay, { seat, time, subtitle: t("While you were away"), tools: back }, signal);
}
