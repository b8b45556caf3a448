/** Leads from a room to the player's other games that wait: by a small link, and after a slow move by an offer. */
import { fill, find, onClick } from "../../kit.js";
import { listGames, titleOf } from "../catalog.js";
import { t, tn } from "../language.js";
import { roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { followYourGames } from "../net/your-games.js";
/** @import { YourRoom } from "../../client/index.js" */
/** @import { LiveRoom } from "./live-room.js" */

/**
 * @param {HTMLElement} screen
 * @param {LiveRoom} room
 */
export async function showOtherGames(screen, room) {
  const link = find(screen, ".other-turns", HTMLAnchorElement);
  const offer = find(screen, ".next-turn");
  const games = await listGames();
  /** @type {YourRoom[]} */
  let waiting = [];
  let hasMoved = false;

  const draw = () => {
    const others = waiting.filter(({ gid }) => gid !== room.gid);
    const [next] = others;
    const hadOffer = !offer.hidden;
    link.hidden = !next;
    // A turn may take several moves, so the offer waits for its end.
    offer.hidden = !next || !hasMoved || others.length < waiting.length;
    if (!next) return;

    link.href = roomPath(next.gid);
    link.textContent =
      others.length === 1
        ? t("Your turn in another game")
        : tn("Your turn in {count} other game", "Your turn in {count} other games", others.length);
    const sentence = describe(next, titleOf(games, next.game));
    find(fill(offer, { sentence }), "a", HTMLAnchorElement).href = link.href;
    if (!offer.hidden && !hadOffer) room.announce(sentence);
  };

  const follow = () =>
    followYourGames((latest) => {
      waiting = latest.filter(({ yourTurn }) => yourTurn);
      draw();
    }, room.closed);

  // A live room asks for nothing until there is news, since most of its players have no slow game.
  let catchUp = room.slow ? follow() : null;
  session.onPush(
    "player.turn",
    ({ gid }) => {
      catchUp ??= follow();
      if (gid !== room.gid) room.announce(t("It is your turn in another game."));
    },
    room.closed,
  );
  room.on("page.moved", () => {
    if (!room.slow) return;
    hasMoved = true;
    catchUp ??= follow();
    catchUp();
  });
  onClick(offer, {
    later: () => {
      hasMoved = false;
      draw();
    },
  });
}

/**
 * @param {YourRoom} next
 * @param {string} title
 */
function describe({ names }, title) {
  // Translators: {title} is a game's, and {name} is the opponent's.
  if (names.length === 1) return t("It is your turn in {title} with {name}.", { title, name: names[0] });
  return t("It is your turn in a game of {title}.", { title });
}
