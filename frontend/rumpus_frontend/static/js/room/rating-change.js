/** After a round, shows what it did to this player's rating, and links to its leaderboard and its replay. */
import { fill, find } from "../../kit.js";
import { t } from "../language.js";
import { boardPath, playerPath, ratingBoard, readWhenAvailable, signed } from "../records/api.js";
import { recordsTemplate } from "../templates.js";
import { showReplayLink } from "./replay-link.js";
/** @import { Round } from "../records/record.js" */
/** @import { LiveRoom } from "./live-room.js" */

/** The scorekeeper usually has the result within a second. */
const TRIES_MS = [1000, 1500, 3000, 5000, 10_000, 30_000];

/**
 * @param {HTMLElement} bar the room's
 * @param {LiveRoom} room
 */
export function showRatingChange(bar, room) {
  const links = recordsTemplate("rating-change");
  const rating = find(links, ".rating-change", HTMLAnchorElement);
  const board = find(links, ".to-board", HTMLAnchorElement);
  rating.href = playerPath(room.me);
  find(bar, ".room-flags").append(links);
  showReplayLink(find(links, ".to-replay", HTMLAnchorElement), room);

  let seated = "";
  /** @type {string | undefined} */
  let shownId;
  let latestId = "";
  room.on("change", async () => {
    const { game, players, watching, round, $room } = room.state;
    // A rematch may begin before the last result has been recorded, so each round asks afresh.
    const table = JSON.stringify([round, players.map(({ uid }) => uid)]);
    if (table !== seated) room.ratings.refresh();
    seated = table;

    const result = $room.underWay ? undefined : $room.result;
    if (result?.id === shownId) return;
    shownId = result?.id;
    // A hosted game may reveal its outcome in its own time.
    const [scoreBoard] = room.hosted || room.tv ? [] : (result?.boards ?? []);
    fill(links, { rating: false, board: Boolean(scoreBoard) });
    if (scoreBoard) board.href = boardPath(game, scoreBoard);
    if (!result || !$room.rated || !players.length) return;

    latestId = result.id;
    const isWanted = () => latestId === result.id && !room.closed.aborted;
    const recorded = await whenRecorded(result.id, watching ? players[0].uid : room.me, isWanted);
    if (!recorded) return;
    // A game may still show someone who forfeited by leaving.
    room.ratings.refresh(recorded.players.flatMap(({ uid }) => uid ?? []));
    const own = recorded.players.find(({ uid }) => uid === room.me);
    if (shownId !== result.id || watching || !own || own.rating === null) return;
    // Translators: After a round, as in "Rating 1512 (+12)".
    const text = t("Rating {rating} ({change})", {
      rating: String(own.rating),
      change: signed(own.change ?? 0),
    });
    fill(links, { rating: true, text });
    room.announce(text);
    // Beside a rating, the link leads to the board of that rating.
    if (own.outcome === "won" || scoreBoard) {
      board.href = boardPath(game, ratingBoard($room.mode));
      fill(links, { board: true });
    }
  });
}

/**
 * @param {string} id of a result
 * @param {string} uid of one of its players
 * @param {() => boolean} isWanted
 * @returns {Promise<Round | undefined>}
 */
async function whenRecorded(id, uid, isWanted) {
  for (const delay of TRIES_MS) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (!isWanted()) break;
    const history = await readWhenAvailable(`players/${uid}/history`, isWanted);
    if (history.error === "unauthorized") break;
    const round = history.rounds?.find((/** @type {Round} */ each) => each.id === id);
    if (round) return round;
  }
  return undefined;
}
