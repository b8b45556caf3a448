/** The framed seats, and the errors that their scripts report. */
import { fill, find } from "/static/kit.js";
import { template } from "./templates.js";

/** @typedef {{uid: string, name: string, token: string}} Person */
/** @typedef {{person: Person, path: string, element: HTMLElement, errors: Set<string>}} Seat */

const MOST_ERRORS = 5;

/** @type {Seat[]} */
let seats = [];

/**
 * @param {string} gid
 * @param {Person[]} players
 * @param {Person} spectator
 */
export function showSeats(gid, players, spectator) {
  seats = [...players.map((each) => makeSeat(each, `/r/${gid}`)), makeSeat(spectator, `/r/${gid}?watch`)];
  find(document, ".seats").replaceChildren(...seats.map(({ element }) => element));
}

/**
 * Loads again each seat that should be in the room and is not, or whose script has failed.
 * @param {string[]} settled the uids of those who are where they should be
 */
export function bringSeatsBack(settled) {
  seats = seats.map((seat) => {
    if (settled.includes(seat.person.uid) && seat.errors.size === 0) return seat;
    const fresh = makeSeat(seat.person, seat.path);
    seat.element.replaceWith(fresh.element);
    return fresh;
  });
}

/** @returns {string[]} each error once, with the seats that had it */
export function seatErrors() {
  return [...new Set(seats.flatMap(({ errors }) => [...errors]))].map((error) => {
    const names = seats.filter(({ errors }) => errors.has(error)).map(({ person }) => person.name);
    return `In the browser (${names.join(", ")}): ${error}`;
  });
}

/**
 * @param {Person} person
 * @param {string} path
 * @returns {Seat}
 */
function makeSeat(person, path) {
  const { name, token } = person;
  const element = fill(template("seat"), { name });
  const src = `${path}#recover=${token}`;
  Object.assign(find(element, "iframe"), { name: `rumpus-seat-${name}`, title: name, src });
  return { person, path, element, errors: new Set() };
}

addEventListener("message", ({ source, origin, data }) => {
  if (origin !== location.origin || typeof data?.seatError !== "string") return;
  const seat = seats.find(
    ({ element }) => find(element, "iframe", HTMLIFrameElement).contentWindow === source,
  );
  if (seat && seat.errors.size < MOST_ERRORS) seat.errors.add(data.seatError);
});
