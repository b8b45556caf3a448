/** The home page: the games, the room-code form and the lobby. */
import { fill, find } from "../../kit.js";
import { listGames, loadClient } from "../catalog.js";
import { roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { playerPath } from "../records/api.js";
import { followHeldSeat } from "../room/held-seat.js";
import { show, showLoading } from "../screens.js";
import { SITE } from "../site.js";
import { homeTemplate } from "../templates.js";
import { codeForm } from "./code-form.js";
import { gameCard } from "./game-card.js";
import { watchLobby } from "./lobby.js";
import { Search } from "./search.js";

const LAST = Number.MAX_SAFE_INTEGER;

/**
 * @param {AbortSignal} signal aborted when the player moves on
 * @param {{searchFor?: string, properties?: object}} handover
 */
export async function showHome(signal, { searchFor, properties }) {
  showLoading("Connecting");
  const games = await listGames();
  const cards = await Promise.all(
    games.map(async (game) => ({ game, client: (await loadClient(game)) ?? {} })),
  );
  cards.sort(
    (a, b) =>
      (a.client.position ?? LAST) - (b.client.position ?? LAST) || a.game.title.localeCompare(b.game.title),
  );
  if (signal.aborted) return;

  const screen = fill(homeTemplate("home"), welcome(games));
  screen.classList.toggle("one-game", games.length === 1);
  followHeldSeat((gid) => {
    find(fill(screen, { held: gid !== "" }), ".offer a", HTMLAnchorElement).href = roomPath(gid);
  }, signal);
  find(screen, ".own-record", HTMLAnchorElement).href = playerPath(session.identity.uid);
  const search = new Search(screen, signal);
  find(screen, ".ticket").append(codeForm());
  show(screen, "");
  for (const { game, client } of cards) {
    const startSearch = (properties = {}) => search.start(game, client, properties);
    find(screen, ".games").append(gameCard(game, client, startSearch));
    if (game.game === searchFor) startSearch(properties);
  }
  watchLobby(screen, games, signal);
}

/** @param {import("../catalog.js").Game[]} games */
function welcome(games) {
  if (games.length === 1) return { lead: games[0].title, punch: "", pitch: games[0].description };
  return {
    lead: "Round up your friends.",
    punch: SITE.name === "Rumpus" ? "Make a rumpus." : "Start a game.",
    pitch: `Pick a game and send the link. ${SITE.guests ? "No account, nothing" : "Nothing"} to install.`,
  };
}
