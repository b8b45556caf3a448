/** The ratings of a rated room's players, in the room's mode. */
import { readWhenAvailable } from "../records/api.js";

const ROUNDS_TO_SETTLE = 5;
/** The route takes no more uids than this. */
const MOST_ASKED = 100;

export class Ratings {
  #room;
  #onChange;
  /** @type {Record<string, {rating: number, roundsToSettle: number}>} */
  #standings = {};
  #latest = 0;

  /**
   * @param {import("../../client/index.js").Room} room
   * @param {() => void} onChange
   */
  constructor(room, onChange) {
    this.#room = room;
    this.#onChange = onChange;
  }

  /**
   * A rating that is not yet settled has a question mark.
   * @param {string} uid
   */
  textOf(uid) {
    const standing = this.#standings[uid];
    return standing ? `${standing.rating}${standing.roundsToSettle ? "?" : ""}` : "";
  }

  /**
   * Whether the player has had a rated round. In a game that ranks nobody, no player ever has.
   * @param {string} uid
   */
  isEarned(uid) {
    return this.#standings[uid]?.roundsToSettle < ROUNDS_TO_SETTLE;
  }

  /** @param {string[]} [others] the uids of people to ask about besides those who are seated */
  async refresh(others = []) {
    const { game, players, $room } = this.#room.state;
    if (!$room.rated || !players.length) return;
    const uids = [...new Set([...players.map(({ uid }) => uid), ...others])].slice(0, MOST_ASKED);
    const query = new URLSearchParams(uids.map((uid) => ["uid", uid]));
    if ($room.mode) query.set("mode", $room.mode);
    const asked = ++this.#latest;
    const isWanted = () => asked === this.#latest && !this.#room.closed.aborted;
    const answer = await readWhenAvailable(`ratings/${game}?${query}`, isWanted);
    if (answer.error || !isWanted()) return;
    Object.assign(this.#standings, answer.players);
    this.#onChange();
  }
}
