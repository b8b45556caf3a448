/** Gives everyone in a room a name and a colour of their own, the same on every player's screen. */

const COLORS = 8;

/**
 * The colour that a player has unless someone ahead of them took it.
 * @param {string} uid
 */
export function favouriteColor(uid) {
  return ([...uid].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65_521, 0) % COLORS) + 1;
}

/** @param {string} name */
const fold = (name) => name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

export class Roster {
  /** Those who have left stay here, for chat and results. @type {Map<string, {label: string, color: number}>} */
  #known = new Map();
  /** @type {{uid: string, name: string}[]} */
  #players = [];
  /** The names of those who spoke with no seat: spectators, or a host. @type {Map<string, string>} */
  #guests = new Map();

  /** @param {{uid: string, name: string}[]} players in the server's order */
  seat(players) {
    this.#players = players;
    const guests = [...this.#guests].map(([uid, name]) => ({ uid, name }));
    const everyone = [...players, ...guests.filter((guest) => !players.some(({ uid }) => uid === guest.uid))];
    const names = new Set(everyone.map(({ name }) => fold(name)));
    const labels = new Set();
    const colors = new Set();
    for (const { uid, name } of everyone) {
      let label = name;
      // A number is skipped if it would make someone else's real name.
      for (let n = 2; labels.has(fold(label)) || (label !== name && names.has(fold(label))); n++) label = `${name} ${n}`;
      labels.add(fold(label));

      if (colors.size === COLORS) colors.clear();
      let color = favouriteColor(uid);
      while (colors.has(color)) color = (color % COLORS) + 1;
      colors.add(color);
      this.#known.set(uid, { label, color });
    }
  }

  /** @param {{uid: string, name: string}} person who may have no seat */
  meet({ uid, name }) {
    if (this.#players.some((player) => player.uid === uid)) return;
    this.#guests.set(uid, name);
    this.seat(this.#players);
  }

  /** @param {string} uid */
  nameOf(uid) {
    return this.#known.get(uid)?.label ?? "Someone";
  }

  /** @param {string} uid */
  colorOf(uid) {
    return this.#known.get(uid)?.color ?? favouriteColor(uid);
  }
}
