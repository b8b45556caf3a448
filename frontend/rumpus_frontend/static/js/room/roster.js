/** Everyone's name and colour. Both follow the server's seat numbers, so that all screens agree. */
/** @import { Person, State } from "../../contract.js" */

const COLORS = 8;

/**
 * The colour of someone who has no seat.
 * @param {string} uid
 */
export function favouriteColor(uid) {
  return ([...uid].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65_521, 0) % COLORS) + 1;
}

/** @param {string} name */
const fold = (name) => name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

export class Roster {
  /** @type {Map<string, Person>} */
  #people = new Map();
  /** Those who have gone stay here, for their lines of chat. @type {Map<string, string>} */
  #labels = new Map();

  /** @param {State} state */
  read({ $room, players }) {
    this.#people = new Map($room?.people.map((person) => [person.uid, person]));
    for (const player of $room ? [] : players) this.meet(player);
    this.#label();
  }

  /** @param {Partial<Person> & {uid: string, name: string}} news */
  meet(news) {
    const unknown = { seat: null, bot: false, watching: false };
    if (news.seat === null && !news.watching) this.#people.delete(news.uid);
    else this.#people.set(news.uid, { ...unknown, ...this.#people.get(news.uid), ...news });
    this.#label();
  }

  get spectators() {
    return [...this.#people.values()].filter(({ watching }) => watching);
  }

  /** @param {string} uid */
  person(uid) {
    return this.#people.get(uid);
  }

  /** @param {string} uid */
  nameOf(uid) {
    return this.#labels.get(uid) ?? "Someone";
  }

  /** @param {string} uid */
  colorOf(uid) {
    const seat = this.#people.get(uid)?.seat;
    return seat ? ((seat - 1) % COLORS) + 1 : favouriteColor(uid);
  }

  #label() {
    const last = Number.MAX_SAFE_INTEGER;
    const everyone = [...this.#people.values()].sort(
      (a, b) => (a.seat ?? last) - (b.seat ?? last) || (a.uid < b.uid ? -1 : 1),
    );
    const names = new Set(everyone.map(({ name }) => fold(name)));
    const taken = new Set();
    for (const { uid, name } of everyone) {
      let label = name;
      // A number is skipped if it would make someone else's real name.
      for (let n = 2; taken.has(fold(label)) || (label !== name && names.has(fold(label))); n++)
        label = `${name} ${n}`;
      taken.add(fold(label));
      this.#labels.set(uid, label);
    }
  }
}
