/** The home page: the games, the room-code form and the lobby. */
import { fill, find } from "../../kit.js";
import { shellTexts } from "../../texts.js";
import { carryFields, carryOver } from "../carry-over.js";
import { listGames, loadClient, textsOf, titleWithMode } from "../catalog.js";
import { t } from "../language.js";
import { session } from "../net/session.js";
import { followYourGames, yourGames } from "../net/your-games.js";
import { playerPath } from "../records/api.js";
import { heldSeats } from "../room/held-seat.js";
import { show, showLoading } from "../screens.js";
import { SITE } from "../site.js";
import { watchTables } from "../tables/open-tables.js";
import { homeTemplate } from "../templates.js";
import { codeForm } from "./code-form.js";
import { gameCard } from "./game-card.js";
import { introduce } from "./introduction.js";
import { watchLobby } from "./lobby.js";
import { Search } from "./search.js";
import { WayBack } from "./way-back.js";
import { listYourGames } from "./your-games-list.js";

/**
 * What is asked before a game begins. Each resolves to whether it may.
 * @typedef {{anyGame: (code?: string) => Promise<boolean>, withStrangers: () => Promise<boolean>}} Questions
 */

const LAST = Number.MAX_SAFE_INTEGER;
/** A list that is late must not hold up the page. */
const ANSWER_MS = 1500;

/**
 * @param {AbortSignal} signal aborted when the player moves on
 * @param {{searchFor?: string, properties?: object}} handover
 */
export async function showHome(signal, { searchFor, properties }) {
  showLoading(t("Connecting"));
  const games = await listGames();
  // The seats and the slow games are awaited, since they stand above all the rest.
  const [seats, slowGames, cards] = await Promise.all([
    heldSeats(),
    Promise.race([yourGames(), new Promise((resolve) => setTimeout(resolve, ANSWER_MS))]),
    Promise.all(games.map(async (game) => ({ game, client: (await loadClient(game)) ?? {} }))),
  ]);
  cards.sort(
    (a, b) =>
      (a.client.position ?? LAST) - (b.client.position ?? LAST) ||
      titleWithMode(a.game).localeCompare(titleWithMode(b.game), shellTexts.locale),
  );
  if (signal.aborted) return;

  const screen = fill(homeTemplate("home"), welcome(games));
  screen.classList.toggle("one-game", games.length === 1);
  if (games.length === 1) {
    const texts = textsOf(games[0].game);
    for (const slot of ["lead", "pitch"]) texts.setLanguageOf(find(screen, `[data-slot=${slot}]`));
  }
  const ask = questions(new WayBack(screen, games, seats, signal));
  const showYourGames = listYourGames(screen, games, slowGames ?? [], ask, signal);
  find(screen, ".own-record", HTMLAnchorElement).href = playerPath(session.identity.uid);
  const search = new Search(screen, ask, signal);
  find(screen, ".ticket").append(codeForm(ask.anyGame));
  show(screen, "");
  carryFields("code", find(screen, ".ticket"), signal);
  const sought = carryOver("search", () => search.sought, signal) ?? {
    game: searchFor,
    properties,
    mode: undefined,
  };
  for (const { game, client } of cards) {
    find(screen, ".games").append(gameCard(game, client, search, ask));
    if (game.game === sought.game) search.start(game, client, sought.properties ?? {}, { mode: sought.mode });
  }
  const markOwnTables = watchTables(screen, games, ask, signal);
  const liveSeats = seats.filter(({ held }) => held);
  markOwnTables([...liveSeats, ...(slowGames ?? [])]);
  followYourGames((rooms) => {
    showYourGames(rooms);
    markOwnTables([...liveSeats, ...rooms]);
  }, signal);
  watchLobby(screen, games, ask, signal);
}

/**
 * @param {WayBack} wayBack
 * @returns {Questions}
 */
function questions(wayBack) {
  // A second press, while the rooms are being asked, must not open a second dialog.
  let asking = false;
  const ask = async (/** @type {boolean} */ strangers, code = "") => {
    if (asking) return false;
    asking = true;
    const mayBegin = (await wayBack.confirmAnotherGame(code)) && (!strangers || (await introduce()));
    asking = false;
    return mayBegin;
  };
  return { anyGame: (code) => ask(false, code), withStrangers: () => ask(true) };
}

/** @param {import("../catalog.js").Game[]} games */
function welcome(games) {
  if (games.length === 1) {
    const [{ game, title, description }] = games;
    const texts = textsOf(game);
    return { lead: texts.t(title), punch: "", pitch: texts.t(description) };
  }
  return {
    // Translators: The home page's headline, in large type. Keep it short.
    lead: t("Round up your friends."),
    // Translators: The second line of the headline. A rumpus is a cheerful uproar, and the name of the site.
    punch: SITE.name === "Rumpus" ? t("Make a rumpus.") : t("Start a game."),
    pitch: SITE.guests
      ? t("Pick a game and send the link. No account, nothing to install.")
      : t("Pick a game and send the link. Nothing to install."),
  };
}
