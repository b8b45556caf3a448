/** The live counts, and the list of who is searching. */
import { fill, find, initial, syncList } from "../../kit.js";
import { notice } from "../messages.js";
import { session } from "../net/session.js";
import { favouriteColor } from "../room/roster.js";
import { homeTemplate } from "../templates.js";

/** @typedef {{uid: string, name: string, game: string, properties?: object}} Seeker */

/**
 * @param {HTMLElement} screen
 * @param {import("../catalog.js").Game[]} games
 * @param {AbortSignal} signal
 */
export function watchLobby(screen, games, signal) {
  const showStats = () => {
    if (!session.stats) return;
    const { users, games } = session.stats;
    fill(screen, { stats: `${count(users, "player")} online · ${count(games, "game")} under way` });
  };

  /** @param {{seekers: Seeker[], total: number}} push */
  const showSeekers = ({ seekers, total }) => {
    const others = seekers.filter(({ uid }) => uid !== session.identity.uid);
    syncList(find(screen, ".seekers"), others, seekerButton, (element, { name, game, properties }) => {
      const title = games.find((entry) => entry.game === game)?.title ?? game;
      fill(element, {
        name,
        initial: initial(name),
        title: properties ? `${title}, with their own options` : title,
      });
    });
    for (const { game } of games) {
      const waiting = others.filter((seeker) => seeker.game === game).length;
      fill(find(screen, `[data-card="${game}"]`), { waiting: waiting ? `${waiting} waiting` : "" });
    }
    const unlisted = total - seekers.length;
    fill(screen, {
      nobody: others.length === 0,
      more: unlisted > 0 ? `And ${unlisted.toLocaleString()} more.` : "",
    });
  };

  showStats();
  session.onPush("stats", showStats, signal);
  session.onPush("seekers", showSeekers, signal);
  session.whenReady(() => session.requestUntilServed("lobby", { watch: true }, signal), signal);
  signal.addEventListener("abort", () => session.request("lobby", { watch: false }));
}

/** @param {Seeker} seeker */
function seekerButton({ uid }) {
  const element = homeTemplate("seeker");
  element.dataset.color = String(favouriteColor(uid));
  let challenged = false;
  find(element, "button").onclick = async () => {
    if (challenged) return;
    challenged = true;
    const reply = await session.request("challenge", { target: uid });
    if (reply.message) notice(reply.message);
    setTimeout(() => {
      challenged = false;
    }, 1000);
  };
  return element;
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}
