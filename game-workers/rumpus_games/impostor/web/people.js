/** Players' names and tokens, and lists of them. */

import { fill, find, initial, syncList } from "/static/kit.js";
import { clone } from "./templates.js";
import { t } from "./texts.js";
/** @import { Party } from "./party.js" */

const MOST_ROWS = 8;

/**
 * The name of anyone on the scoreboard, even one who left before this page came.
 * @param {Party} room
 * @param {string} uid
 */
export function nameOf(room, uid) {
  const name = formerName(room, uid);
  // Translators: A player who has left the room.
  return name === undefined ? room.nameOf(uid) : t("{name} (left)", { name });
}

/**
 * @param {Party} room
 * @param {string} uid
 * @returns {string | undefined}
 */
function formerName(room, uid) {
  const { players, formerNames } = room.state;
  if (!(uid in formerNames) || players.some((player) => player.uid === uid)) return undefined;
  return room.translateName({ uid, name: formerNames[uid] });
}

/**
 * Gives `element` a player's colour, initial and name.
 * @param {HTMLElement} element
 * @param {Party} room
 * @param {string} uid
 */
export function portray(element, room, uid) {
  const name = nameOf(room, uid);
  element.dataset.color = String(room.colorOf(uid));
  find(element, ".avatar").textContent = initial(formerName(room, uid) ?? name);
  return fill(element, { name });
}

/**
 * Makes `list` hold a copy of `template` for each player.
 * @param {HTMLElement} list
 * @param {string} template
 * @param {Party} room
 * @param {string[]} uids
 * @param {(row: HTMLElement, uid: string) => void} [update]
 */
export function listPeople(list, template, room, uids, update) {
  const people = uids.map((uid) => ({ uid }));
  syncList(
    list,
    people,
    () => clone(template),
    (row, { uid }) => {
      portray(row, room, uid);
      update?.(row, uid);
    },
  );
  list.classList.toggle("crowd", uids.length > 6);
  list.classList.toggle("throng", uids.length > 14);
}

/**
 * Tells the style sheet how a list's items fill a TV screen.
 * @param {HTMLElement} list
 * @param {number} columns
 */
export function arrange(list, columns = Math.ceil(list.children.length / MOST_ROWS)) {
  list.style.setProperty("--columns", String(Math.max(1, columns)));
  list.style.setProperty("--rows", String(Math.ceil(list.children.length / Math.max(1, columns))));
}

/**
 * The player in whose row an element is.
 * @param {HTMLElement} element
 */
export function uidOf(element) {
  return element.closest("[data-uid]")?.getAttribute("data-uid") ?? "";
}

/** @param {Party} room */
export function whoIsAway(room) {
  return room.state.players.filter((player) => !player.connected).map((player) => player.uid);
}
