/** Shows how long an absent player has to come back. It floats above the page, so that nothing moves. */
import { find } from "../../kit.js";
import { tn } from "../language.js";
import { session } from "../net/session.js";
import { recordsTemplate } from "../templates.js";

/** Among friends a longer hold, such as a party game's, is nothing to wait for. */
const SOON_SECONDS = 120;

/** @param {import("./live-room.js").LiveRoom} room */
export function showAbsences(room) {
  const banner = recordsTemplate("absence");
  find(document, ".messages").append(banner);
  room.closed.addEventListener("abort", () => banner.remove());

  /** @type {string[]} */
  let absent = [];
  const setClock = room.countdown((seconds) => {
    const names = absent.map(room.nameOf);
    banner.textContent = seconds === null ? "" : sentence(names, seconds);
  });

  /** @type {Record<string, number> | undefined} */
  let counted;
  room.on("change", () => {
    const { $room } = room.state;
    // In a crowd someone is always away, and nobody waits for them.
    const holds = $room.underWay && !room.isCrowd ? $room.holds : undefined;
    // The seconds are true only when they arrive, and other changes leave them as they were.
    if (holds === counted) return;
    counted = holds;
    const before = absent;
    const others = Object.entries(holds ?? {}).filter(
      ([uid, seconds]) =>
        (uid !== room.me || room.state.watching) &&
        (room.state.matched || $room.rated || seconds <= SOON_SECONDS),
    );
    absent = others.map(([uid]) => uid);
    setClock(others.length ? Math.min(...others.map(([, seconds]) => seconds)) : null);
    if (absent.some((uid) => !before.includes(uid))) room.announce(banner.textContent);
  });
  // A page that is itself offline cannot know who has come back.
  session.on("outage", () => session.online || setClock(null), room.closed);
}

/**
 * @param {string[]} names
 * @param {number} seconds of whoever has the least
 */
function sentence(names, seconds) {
  if (names.length === 1) {
    const [name] = names;
    // Translators: "s" is short for seconds.
    return tn("{name} has {count} s to come back.", "{name} has {count} s to come back.", seconds, { name });
  }
  return [
    tn("{count} player is away.", "{count} players are away.", names.length),
    // Translators: Follows "3 players are away." "s" is short for seconds.
    tn("The first has {count} s to come back.", "The first has {count} s to come back.", seconds),
  ].join(" ");
}
