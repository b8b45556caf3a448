/** Puts the state of the game into words. */
/** @import { Room } from "/static/contract.js" */
/** @import { View } from "./game.js" */

/**
 * @param {View} view
 * @param {Room<{}>} room
 * @returns {{headline: string, detail: string}}
 */
export function verdict(view, room) {
  const { screen, turn, result, players, rematch, watching } = view;
  /** @param {string | undefined} uid */
  const isMe = (uid) => uid === room.me && !watching;
  const away = players.find(({ connected }) => !connected);
  const reconnecting = away ? `${room.nameOf(away.uid)} is reconnecting…` : "";

  if (!result) {
    if (!turn) return { headline: "", detail: "" };
    return { headline: isMe(turn) ? "Your turn" : `${room.nameOf(turn)}'s turn`, detail: reconnecting };
  }

  const { winner, reason } = result;
  const winnerName = players.some(({ uid }) => uid === winner?.uid)
    ? room.nameOf(winner?.uid ?? "")
    : winner?.name;
  let outcome = "It's a draw";
  if (winner) outcome = isMe(winner.uid) ? `You win, ${winnerName}!` : `${winnerName} wins`;
  if (reason === "removed") return { headline: "No result", detail: "A player was removed." };
  if (screen === "playerleft") {
    return { headline: watching ? "A player has left" : "Your opponent has left", detail: outcome };
  }

  const loser = Object.keys(view.marks).find((uid) => uid !== winner?.uid) ?? "";
  const loserName = isMe(loser) ? "You" : room.nameOf(loser);
  const cause = {
    line: "Three in a row.",
    draw: "Nobody gave an inch.",
    resigned: `${loserName} resigned.`,
    left: `${loserName} had left.`,
    timeout: `${loserName} ran out of time.`,
  }[reason];
  const [asker] = rematch;
  const offer = asker && (isMe(asker) ? "Waiting for an answer…" : `${room.nameOf(asker)} wants a rematch.`);
  return { headline: outcome, detail: reconnecting || offer || cause || "" };
}
