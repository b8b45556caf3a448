/** The live counts, and the list of who is searching. */
import { fill, find, initial } from "../../kit.js";
import { titleWithMode } from "../catalog.js";
import { t, tn } from "../language.js";
import { notice } from "../messages.js";
import { session } from "../net/session.js";
import { favouriteColor } from "../room/roster.js";
import { homeTemplate } from "../templates.js";
import { SeekerList } from "./seeker-list.js";
/** @import { Game } from "../catalog.js" */
/** @import { Questions } from "./home.js" */

/** @typedef {{uid: string, name: string, game: string, properties?: object, mode?: string}} Seeker */

/**
 * @param {HTMLElement} screen
 * @param {Game[]} games
 * @param {Questions} ask
 * @param {AbortSignal} signal
 */
export function watchLobby(screen, games, ask, signal) {
  const list = new SeekerList(
    find(screen, ".seekers"),
    (/** @type {Seeker} */ seeker) => seekerButton(seeker, ask),
    (button, seeker) => {
      fill(button, { name: seeker.name, initial: initial(seeker.name), title: wishOf(seeker, games) });
    },
  );

  const showStats = () => {
    if (!session.stats) return;
    const { users, games } = session.stats;
    const online = tn("{count} player online", "{count} players online", users);
    const underWay = tn("{count} game under way", "{count} games under way", games);
    fill(screen, { stats: `${online} · ${underWay}` });
  };

  /** @param {{seekers: Seeker[], total: number}} push */
  const showSeekers = ({ seekers, total }) => {
    const others = seekers.filter(({ uid }) => uid !== session.identity.uid);
    list.show(others);
    for (const { game } of games) {
      const waiting = others.filter((seeker) => seeker.game === game).length;
      // Translators: A badge on a game: so many players are searching for an opponent.
      const badge = waiting ? tn("{count} waiting", "{count} waiting", waiting) : "";
      fill(find(screen, `[data-card="${game}"]`), { waiting: badge });
    }
    const unlisted = total - seekers.length;
    // Translators: Under a list of players who are searching for a game.
    fill(screen, { more: unlisted > 0 ? tn("And {count} more.", "And {count} more.", unlisted) : "" });
  };

  showStats();
  session.onPush("stats", showStats, signal);
  session.onPush("seekers", showSeekers, signal);
  session.whenReady(() => session.requestUntilServed("lobby", { watch: true }, signal), signal);
  signal.addEventListener("abort", () => session.request("lobby", { watch: false }));
}

/**
 * @param {Seeker} seeker
 * @param {Game[]} games
 */
function wishOf(seeker, games) {
  const game = games.find((entry) => entry.game === seeker.game);
  const title = game ? titleWithMode(game, seeker.mode) : seeker.game;
  // Translators: What another player is searching for.
  return seeker.properties && !seeker.mode ? t("{game}, with their own options", { game: title }) : title;
}

/**
 * @param {Seeker} seeker
 * @param {Questions} ask
 */
function seekerButton({ uid }, ask) {
  const element = homeTemplate("seeker");
  element.dataset.color = String(favouriteColor(uid));
  let challenged = false;
  element.onclick = async () => {
    if (challenged || !(await ask.withStrangers())) return;
    challenged = true;
    const reply = await session.request("challenge", { target: uid });
    if (reply.message) notice(t(reply));
    setTimeout(() => {
      challenged = false;
    }, 1000);
  };
  return element;
}
