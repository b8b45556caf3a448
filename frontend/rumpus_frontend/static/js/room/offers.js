/** What the room offers this viewer. The offers float at the foot of the window, so that they never move the game. */
import { fill, find, onClick } from "../../kit.js";
import { t, tn } from "../language.js";
import { roomTemplate } from "../templates.js";
/** @import { LiveRoom } from "./live-room.js" */

const MOST_NAMED = 5;

/**
 * @param {LiveRoom} room
 * @param {{ownsRematch?: boolean}} client of the game
 * @param {{elsewhere: boolean, sit: () => void, becomeSecondPlayer: () => void}} visit
 */
export function offersPanel(room, { ownsRematch }, { elsewhere, sit, becomeSecondPlayer }) {
  const panel = fill(roomTemplate("offers"), { elsewhere });
  const rematch = find(panel, ".rematch-offer");
  // Screen readers are told of an offer all the same.
  if (ownsRematch) rematch.remove();
  let seatDeclined = false;

  const draw = () => {
    const { watching, players, $room } = room.state;
    const hasSeat = players.some(({ uid }) => uid === room.me);
    const seatIsFree = watching && !room.tv && Boolean($room.freeSeat || hasSeat);
    // The next seat to come free is a new offer.
    seatDeclined &&= seatIsFree;
    fill(panel, {
      broken: Boolean($room.broken),
      mayRestart: room.can("restart"),
      freeSeat: seatIsFree && !seatDeclined,
    });
    drawRematch(rematch, room);
  };

  onClick(panel, {
    restart: () => room.request("restart"),
    withdraw: () => room.request("room.withdraw"),
    sit,
    watch: () => {
      seatDeclined = true;
      draw();
    },
    second: becomeSecondPlayer,
    stay: () => fill(panel, { elsewhere: false }),
  });
  room.on("change", draw);
  return panel;
}

/**
 * @param {HTMLElement} offer
 * @param {LiveRoom} room
 */
function drawRematch(offer, room) {
  const { restarts = [] } = room.state.$room;
  const mine = restarts.includes(room.me) && !room.state.watching;
  const sentence = restarts.length ? describeRematch(room, restarts, mine) : "";
  const before = find(offer, "p").textContent;
  const onlyTheCountChanged =
    restarts.length > MOST_NAMED && before && mine === (offer.dataset.mine === "true");
  if (sentence && sentence !== before && !onlyTheCountChanged) room.announce(sentence);
  offer.dataset.mine = String(mine);
  fill(offer, { sentence, mayWithdraw: mine, mayAccept: !mine && room.can("restart") }).hidden = !sentence;
}

/**
 * @param {LiveRoom} room
 * @param {string[]} restarts the uids of those who have offered
 * @param {boolean} mine whether this player is one of them
 */
function describeRematch(room, restarts, mine) {
  const names = restarts.filter((uid) => !mine || uid !== room.me).map(room.nameOf);
  const count = names.length;
  if (restarts.length > MOST_NAMED) {
    return mine
      ? tn(
          "You and {count} other player have offered to play again.",
          "You and {count} other players have offered to play again.",
          count,
        )
      : tn("{count} player offers to play again.", "{count} players offer to play again.", count);
  }
  if (mine && count) return t("You have offered to play again, along with {names}.", { names });
  if (mine) return t("You have offered to play again.");
  // Translators: {names} is one to five names, and the form follows how many there are.
  return tn("{names} offers to play again.", "{names} offer to play again.", count, { names });
}
