/** The home page: the games, the room-code form and the lobby. */
import { find } from "../../kit.js";
import { listGames, loadClient } from "../catalog.js";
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
  const games = await listGames();
  const clients = await Promise.all(games.map(async (game) => (await loadClient(game)) ?? {}));
  if (signal.aborted) return;

  const screen = homeTemplate("home");
  const search = new Search(screen, signal);
  find(screen, ".ticket").append(codeForm());
  show(screen, "");
  for (const [index, game] of games.entries()) {
    const startSearch = () => search.start(game, clients[index]);
    find(screen, ".games").append(gameCard(game, clients[index], startSearch));
    if (game.game === searchFor) startSearch();
  }
  watchLobby(find(screen, ".lobby"), games, signal);
}
