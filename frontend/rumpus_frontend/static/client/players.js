/** Keeps the list of players current between two `state`s. */
/** @import { Player } from "./index.js" */

/**
 * @param {Player[]} players
 * @param {string} type
 * @param {any} data
 * @returns {Player[] | undefined} undefined if the push is not about who plays
 */
export function playersAfter(players, type, data) {
  /** @param {Partial<Player>} changes */
  const changed = (changes) =>
    players.map((player) => (player.uid === data.uid ? { ...player, ...changes } : player));
  switch (type) {
    case "state":
      return data.players;
    case "room.person":
      return players;
    case "renamed":
      return changed({ name: data.name });
    case "playerjoined": {
      const player = { uid: data.uid, name: data.name, connected: true };
      return players.some(({ uid }) => uid === data.uid) ? changed(player) : [...players, player];
    }
    case "playerleft":
      return data.reason === "disconnected"
        ? changed({ connected: false })
        : players.filter(({ uid }) => uid !== data.uid);
  }
}
