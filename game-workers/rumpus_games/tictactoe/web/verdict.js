/** Puts the state of the game into words. */
import { t } from "./texts.js";
/** @import { Room } from "/static/contract.js" */
/** @import { GameOver } from "./fields.js" */
/** @import { PlayerSymbol, View } from "./game.js" */

/**
 * @param {View} view
 * @param {Room<{}>} room
 * @returns {{headline: string, detail: string}}
 */
export function verdict(view, room) {
  const { screen, result, players, marks, watching } = view;
  if (!result) return progress(view, room);

  const { winner, reason } = result;
  if (reason === "removed") return { headline: t("No result"), detail: t("A player was removed.") };
  const me = watching ? null : room.me;
  const why = cause(
    reason,
    Boolean(result.stayedAway),
    Object.keys(marks).find((uid) => uid !== winner?.uid) ?? "",
    me,
    room,
  );
  const isHere = players.some(({ uid }) => uid === winner?.uid);
  let name = "";
  if (winner) name = isHere ? room.nameOf(winner.uid) : room.translateName(winner);
  if (screen !== "playerleft") {
    if (!winner) return { headline: t("It's a draw"), detail: why };
    return {
      headline: winner.uid === me ? t("You win, {name}!", { name }) : t("{name} wins", { name }),
      detail: why,
    };
  }

  let outcome = t("It was a draw.");
  if (winner) outcome = winner.uid === me ? t("You won.") : t("{name} won.", { name });
  let headline = t("A player has left");
  if (me) headline = me in marks ? t("Your opponent has left") : t("Waiting for an opponent");
  return { headline, detail: `${outcome} ${why}` };
}

/**
 * @param {View} view
 * @param {Room<{}>} room
 */
function progress({ turn, clock, players, watching }, room) {
  if (!turn) return { headline: "", detail: "" };
  const mine = turn === room.me && !watching;
  // In a slow game it is usual for the opponent to be away.
  const away = room.properties.days ? null : players.find(({ connected }) => !connected);
  let detail = "";
  // Someone who sees that the opponent is away may think that the game is paused.
  if (away && mine && clock !== null) detail = t("Your clock is running. Play on.");
  else if (away) detail = t("{name} is reconnecting…", { name: room.nameOf(away.uid) });
  return { headline: mine ? t("Your turn") : t("{name}'s turn", { name: room.nameOf(turn) }), detail };
}

/**
 * @param {Exclude<GameOver["reason"], "removed">} reason
 * @param {boolean} stayedAway
 * @param {string} loser
 * @param {string | null} me
 * @param {Room<{}>} room
 */
function cause(reason, stayedAway, loser, me, room) {
  const name = room.nameOf(loser);
  const iLost = loser === me;
  if (stayedAway) {
    return iLost ? t("You did not come back in time.") : t("{name} did not come back in time.", { name });
  }
  return {
    line: t("Three in a row."),
    // Translators: under "It's a draw". Any light remark on an even game will do.
    draw: t("Nobody gave an inch."),
    resigned: iLost ? t("You resigned.") : t("{name} resigned.", { name }),
    left: iLost ? t("You left the game.") : t("{name} left the game.", { name }),
    timeout: iLost ? t("You ran out of time.") : t("{name} ran out of time.", { name }),
  }[reason];
}

/**
 * For screen readers.
 * @param {PlayerSymbol} symbol
 * @param {number} cell
 */
export function describeMove(symbol, cell) {
  return [
    // Translators: a move, for screen readers. {symbol} is X or O.
    t("{symbol} takes top left.", { symbol }),
    t("{symbol} takes top middle.", { symbol }),
    t("{symbol} takes top right.", { symbol }),
    t("{symbol} takes middle left.", { symbol }),
    t("{symbol} takes centre.", { symbol }),
    t("{symbol} takes middle right.", { symbol }),
    t("{symbol} takes bottom left.", { symbol }),
    t("{symbol} takes bottom middle.", { symbol }),
    t("{symbol} takes bottom right.", { symbol }),
  ][cell];
}
