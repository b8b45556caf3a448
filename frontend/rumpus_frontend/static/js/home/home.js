/** The home page: the games, the room-code form and the lobby. */
import { fill, find } from "../../kit.js";
import { listGames, loadClient } from "../catalog.js";
import { roomPath } from "../navigation.js";
import { takeHeldSeat } from "../room/visit.js";
import { show, showLoading } from "../screens.js";
import { homeTemplate } from "../templates.js";
import { codeForm } from "./code-form.js";
import { gameCard } from "./game-card.js";
import { watchLobby } from "./lobby.js";
import { Search } from "./search.js";

/**
 * @param {AbortSignal} signal aborted when the player moves on
 * @param {{searchFor?: string}} handover
 */
export async function showHome(signal, { searchFor }) {
  showLoading("Connecting");
  const games = (await listGames()).toSorted((a, b) => rank(a) - rank(b));
  const clients = await Promise.all(games.map(async (game) => (await loadClient(game)) ?? {}));
  if (signal.aborted) return;

  const held = takeHeldSeat();
  const screen = fill(homeTemplate("home"), { held: held !== "" });
  find(screen, ".offer a", HTMLAnchorElement).href = roomPath(held);
  const search = new Search(screen, signal);
  find(screen, ".ticket").append(codeForm());
  show(screen, "");
  for (const [index, game] of games.entries()) {
    const startSearch = () => search.start(game, clients[index]);
    find(screen, ".games").append(gameCard(game, clients[index], startSearch));
    if (game.game === searchFor) startSearch();
  }
  watchLobby(screen, games, signal);
}

/**
 * Games come in the order of how little it takes to start one: the duels, then the open tables, then the parties.
 * @param {import("../catalog.js").Game} game
 */
function rank({ hosted, seats }) {
  return hosted ? 2 : seats.max > 2 ? 1 : 0;
}
