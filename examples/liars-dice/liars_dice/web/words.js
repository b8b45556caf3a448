/** Puts the state of the game into words. */
/** @import { Room, State } from "/static/contract.js" */
/** @import { Fields, ViewFields } from "./fields.js" */

const FACES = ["one", "two", "three", "four", "five", "six"];
const PLURALS = ["ones", "twos", "threes", "fours", "fives", "sixes"];

/**
 * Writes a bid as "1 six" or "3 sixes".
 * @param {{count: number, face: number}} bid
 */
export function inWords({ count, face }) {
  const names = count === 1 ? FACES : PLURALS;
  return `${count} ${names[face - 1]}`;
}

/** @param {ViewFields} fields */
export function diceInPlay({ counts }) {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

/**
 * @param {Room<Fields>} room
 * @param {State & ViewFields} state
 * @returns {{claim: string, headline: string, detail: string}}
 */
export function narrate(room, state) {
  const { screen, counts, turn, bids, showdown, winner, watching } = state;
  /** @param {string} uid */
  const isMe = (uid) => uid === room.me && !watching;
  /** @param {string} uid @param {string} verb */
  const does = (uid, verb) => (isMe(uid) ? `You ${verb}` : `${room.nameOf(uid)} ${verb}s`);
  const bid = bids.at(-1);
  const claim = bid ? `${does(bid.uid, "bid")} ${inWords(bid)}.` : "";

  if (turn) {
    const headline = isMe(turn) ? "Your turn" : `${room.nameOf(turn)}'s turn`;
    return { claim, headline, detail: `${diceInPlay(state)} dice on the table. Ones are wild.` };
  }
  const outcome = winner ? `${does(winner, "win")}!` : "Nobody wins.";
  if (screen === "winner" && !(winner && counts[winner])) {
    return { claim, headline: outcome, detail: "The last dice belong to a player who has left." };
  }
  if (!bid || !showdown) return { claim, headline: outcome, detail: "The last rival has left the table." };
  const verdict = showdown.found >= bid.count ? "It was true!" : "It was a lie!";
  const found = showdown.found === 1 ? "1 die matches" : `${showdown.found || "no"} dice match`;
  return {
    claim,
    headline: screen === "winner" ? outcome : verdict,
    detail: `${does(showdown.caller, "call")}, and ${found}. ${does(showdown.loser, "lose")} a die.`,
  };
}
