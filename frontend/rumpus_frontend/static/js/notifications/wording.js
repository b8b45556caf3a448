/** Leaves the words of a notification where the service worker finds them, with no page open and no network. */
import { shellTexts } from "../../texts.js";
import { listGames, titleWithMode } from "../catalog.js";
import { t } from "../language.js";

export async function saveWording() {
  const games = await listGames();
  const wording = {
    version: 1,
    lang: shellTexts.language,
    dir: shellTexts.direction,
    heading: t("Your turn"),
    bodies: Object.fromEntries(
      games.map((game) => [game.game, t("It is your turn in {game}.", { game: titleWithMode(game) })]),
    ),
    pattern: t("It is your turn in {game}."),
  };
  try {
    // A worker cannot read localStorage.
    const cache = await caches.open("rumpus");
    await cache.put("/notification-wording", new Response(JSON.stringify(wording)));
  } catch {
    // Storage is blocked or full: notifications keep the words that they had.
  }
}
