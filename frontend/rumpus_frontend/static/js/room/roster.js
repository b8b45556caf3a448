/**
 * Gives everyone in a room a name and a colour of their own. A player who leaves keeps theirs until the round
 * ends, so nobody else's changes in play. Each round starts from the server's list, so that all screens agree.
 */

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
  #round = 0;
  /** The names of all who have had a seat in this round, in order. @type {Map<string, string>} */
  #players = new Map();
  /** The names of those who spoke with no seat: spectators, or a host. @type {Map<string, string>} */
  #guests = new Map();

  /** @param {import("../../contract.js").State} state */
  seat({ round, players }) {
    // Before the first round, nothing on the table bears a name or a colour.
    if (round === 0 || round !== this.#round) this.#players.clear();
    this.#round = round;
    for (const { uid, name } of players) this.#players.set(uid, name);
    this.#assign();
  }

  /** @param {{uid: string, name: string}} person who may have no seat */
  meet({ uid, name }) {
    (this.#players.has(uid) ? this.#players : this.#guests).set(uid, name);
    this.#assign();
  }

  #assign() {
    const everyone = [...this.#players, ...[...this.#guests].filter(([uid]) => !this.#players.has(uid))];
    const names = new Set(everyone.map(([, name]) => fold(name)));
    const labels = new Set();
    const colors = new Set();
    for (const [uid, name] of everyone) {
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

  /** @param {string} uid */
  nameOf(uid) {
    return this.#known.get(uid)?.label ?? "Someone";
  }

  /** @param {string} uid */
  colorOf(uid) {
    return this.#known.get(uid)?.color ?? favouriteColor(uid);
  }
}
