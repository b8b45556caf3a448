/** Everyone's name and colour. Both follow the server's seat numbers, so that all screens agree. */
/** @import { Person } from "../../contract.js" */

const COLORS = 8;

/**
 * The colour of someone who has no seat.
 * @param {string} uid
 */
export function favouriteColor(uid) {
  let hash = 0;
  for (const letter of uid) hash = (hash * 31 + letter.charCodeAt(0)) % 65_521;
  return (hash % COLORS) + 1;
}

/** @param {string} name */
const fold = (name) => name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

export class Roster {
  /** @type {Person[]} */
  #people = [];
  /** Those who have gone stay here, for their lines of chat. @type {Map<string, string>} */
  #labels = new Map();

  /** @param {Person[]} people */
  update(people) {
    if (people === this.#people) return;
    this.#people = people;
    this.#label();
  }

  get spectators() {
    return this.#people.filter(({ watching }) => watching);
  }

  /** @param {string} uid */
  person(uid) {
    return this.#people.find((person) => person.uid === uid);
  }

  /** @param {string} uid */
  nameOf(uid) {
    return this.#labels.get(uid) ?? "Someone";
  }

  /** @param {string} uid */
  colorOf(uid) {
    const seat = this.person(uid)?.seat;
    return seat ? ((seat - 1) % COLORS) + 1 : favouriteColor(uid);
  }

  #label() {
    const last = Number.MAX_SAFE_INTEGER;
    const everyone = [...this.#people].sort(
      (a, b) => (a.seat ?? last) - (b.seat ?? last) || (a.uid < b.uid ? -1 : 1),
    );
    const names = new Set(everyone.map(({ name }) => fold(name)));
    const taken = new Set();
    for (const { uid, name } of everyone) {
      let label = name;
      // A number is skipped if it would make someone else's real name.
      for (let n = 2; taken.has(fold(label)) || (label !== name && names.has(fold(label))); n++) {
        label = `${name} ${n}`;
      }
      taken.add(fold(label));
      this.#labels.set(uid, label);
    }
  }
}
