/** The player's slow games, atop the home page. */
import { fill, find, ignoreEarlyTaps, onClick, syncList } from "../../kit.js";
import { titleOf } from "../catalog.js";
import { t } from "../language.js";
import { announce } from "../messages.js";
import { go, opensElsewhere, roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { homeTemplate } from "../templates.js";
/** @import { YourRoom } from "../../client/index.js" */
/** @import { Game } from "../catalog.js" */
/** @import { Questions } from "./home.js" */

/** More than this would push the rest of the page out of sight, so they are shown on request. */
const SHOWN_AT_FIRST = 6;

/**
 * @param {HTMLElement} screen
 * @param {Game[]} games
 * @param {YourRoom[]} rooms as they were last known
 * @param {Questions} ask
 * @param {AbortSignal} signal
 * @returns {(rooms: YourRoom[]) => void} shows a later list
 */
export function listYourGames(screen, games, rooms, ask, signal) {
  const section = find(screen, ".your-games");
  const list = find(section, "ul");
  let most = SHOWN_AT_FIRST;

  /** @param {HTMLElement} row @param {YourRoom} room */
  const update = (row, { game, names, yourTurn }) => {
    // Translators: The other players in one of your games.
    const company = names.length ? t("With {names}", { names }) : t("Nobody else yet");
    fill(row, { game: titleOf(games, game), company, yourTurn });
    find(row, "a").classList.toggle("primary", yourTurn);
  };

  const draw = () => {
    const shown = rooms.slice(0, most).map((room) => ({ ...room, uid: room.gid }));
    // A row that comes or goes moves the rest of the page.
    if (screen.isConnected && shown.length !== list.children.length) ignoreEarlyTaps(screen);
    syncList(list, shown, ({ gid }) => gameRow(gid, ask), update);
    fill(section, { hasMore: shown.length < rooms.length }).hidden = !rooms.length;
  };

  onClick(section, {
    all: () => {
      most = Infinity;
      draw();
      find(list.children[SHOWN_AT_FIRST], "a").focus();
    },
  });
  draw();
  session.onPush(
    "player.turn",
    ({ game }) => announce(t("It is your turn in {game}.", { game: titleOf(games, game) })),
    signal,
  );
  return (latest) => {
    rooms = latest;
    draw();
  };
}

/**
 * @param {string} gid
 * @param {Questions} ask
 */
function gameRow(gid, ask) {
  const row = homeTemplate("your-game");
  const link = find(row, "a", HTMLAnchorElement);
  link.href = roomPath(gid);
  link.onclick = async (event) => {
    if (opensElsewhere(event)) return;
    event.preventDefault();
    if (await ask.anyGame(gid)) go(roomPath(gid));
  };
  return row;
}
