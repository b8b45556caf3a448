/** Everyone's name and colour. Both follow the server's seat numbers, so that all screens agree. */
import { RIGHT_TO_LEFT } from "../../texts.js";
import { t } from "../language.js";
/** @import { Person } from "../../contract.js" */

const COLORS = 8;
const LEFT_TO_RIGHT_MARK = "\u200e";
const RIGHT_TO_LEFT_MARK = "\u200f";

/**
 * The colour of someone who has no seat.
 * @param {string} uid
 */
export function favouriteColor(uid) {
  let hash = 0;
  for (const letter of uid) hash = (hash * 31 + letter.charCodeAt(0)) % 65_521;
  return (hash % COLORS) + 1;
}

/** @param {number} seat */
const seatColor = (seat) => ((seat - 1) % COLORS) + 1;

/** @param {string} name */
const fold = (name) => name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

/**
 * A bot is named by the room or by its game, and an erased player by `rumpus forget`, so those names are texts.
 * Any other name is somebody's own.
 * @param {{uid?: string | null, name: string}} person
 */
export function shownName({ uid, name }) {
  if (uid?.startsWith("erased-")) return t("Someone");
  return uid?.startsWith("bot-") ? botName(name) : name;
}

/** @param {string} name */
export function botName(name) {
  const digits = name.match(/^Bot ([1-9]\d{0,2})$/)?.[1];
  // Translators: The name of a player that the computer plays.
  return digits ? t("Bot {number}", { number: Number(digits) }) : t({ message: name });
}

/**
 * A number runs with the letters before it. If a name changes direction, that would draw it in the name's middle.
 * @param {string} name
 * @param {number} number
 */
function numbered(name, number) {
  const directions = (name.match(/\p{L}/gu) ?? []).map((letter) => RIGHT_TO_LEFT.test(letter));
  if (directions[0] === directions.at(-1)) return `${name} ${number}`;
  return `${name}${directions[0] ? RIGHT_TO_LEFT_MARK : LEFT_TO_RIGHT_MARK} ${number}`;
}

export class Roster {
  /** @type {Person[]} */
  #people = [];
  /** @type {Map<string, Person>} */
  #byUid = new Map();
  /** The names of those whom a player in a crowd knows only from the chat. @type {Map<string, string>} */
  #strangers = new Map();
  /** Those who have gone stay here, for their lines of chat. @type {Map<string, string>} */
  #labels = new Map();
  /** Labels are made when one is asked for, since hundreds may arrive between two drawings. */
  #labelled = true;
  /** @type {Set<number>} */
  #seatColors = new Set();

  /** @param {Person[]} people */
  update(people) {
    if (people === this.#people) return;
    this.#people = people;
    this.#byUid = new Map(people.map((person) => [person.uid, person]));
    this.#seatColors.clear();
    for (const person of people) {
      if (person.seat) this.#seatColors.add(seatColor(person.seat));
      this.#strangers.delete(person.uid);
      if (!this.#labels.has(person.uid)) this.#labels.set(person.uid, shownName(person));
    }
    this.#labelled = false;
  }

  /**
   * Learns the name of someone who has spoken.
   * @param {{uid: string, name: string}} speaker
   */
  meet({ uid, name }) {
    const shown = shownName({ uid, name });
    if (this.#byUid.has(uid) || this.#strangers.get(uid) === shown) return;
    this.#strangers.set(uid, shown);
    this.#labelled = false;
  }

  get spectators() {
    return this.#people.filter(({ watching }) => watching);
  }

  /** @param {string} uid */
  person(uid) {
    return this.#byUid.get(uid);
  }

  /** @param {string} uid */
  nameOf(uid) {
    if (!this.#labelled) this.#label();
    // Translators: Stands for a name that is not known.
    return this.#labels.get(uid) ?? t("Someone");
  }

  /** @param {string} uid */
  colorOf(uid) {
    const seat = this.person(uid)?.seat;
    if (seat) return seatColor(seat);
    let color = favouriteColor(uid);
    if (this.#seatColors.size === COLORS) return color;
    // Downwards, away from the colour that the next player will get.
    while (this.#seatColors.has(color)) color = color - 1 || COLORS;
    return color;
  }

  #label() {
    const last = Number.MAX_SAFE_INTEGER;
    const listed = [...this.#people].sort(
      (a, b) => (a.seat ?? last) - (b.seat ?? last) || (a.uid < b.uid ? -1 : 1),
    );
    const everyone = [...listed.map((person) => [person.uid, shownName(person)]), ...this.#strangers];
    const names = new Set(everyone.map(([, name]) => fold(name)));
    /** The last number that each name was given. @type {Map<string, number>} */
    const numbers = new Map();
    for (const [uid, name] of everyone) {
      let number = (numbers.get(fold(name)) ?? 0) + 1;
      // A number is skipped if it would make someone else's real name.
      while (number > 1 && names.has(fold(`${name} ${number}`))) number++;
      numbers.set(fold(name), number);
      this.#labels.set(uid, number > 1 ? numbered(name, number) : name);
    }
    this.#labelled = true;
  }
}
