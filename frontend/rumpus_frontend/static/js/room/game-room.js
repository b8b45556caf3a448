/** What the `room` that a game is given does alike in a live room and in a replay. */
import { Emitter } from "../../client/emitter.js";
import { favouriteColor, Roster, shownName } from "./roster.js";
/** @import { Properties, Room, State } from "../../contract.js" */

export class GameRoom {
  /** @type {Record<string, string>} */
  badges = {};
  /** @protected */
  events = new Emitter();

  #source;

  /** @param {{state: State, properties: Properties, closed: AbortSignal}} source is kept current by its maker */
  constructor(source) {
    this.#source = source;
    this.roster = new Roster();
    this.closed = source.closed;
    this.roster.update(source.state.$room.people);
  }

  get state() {
    return this.#source.state;
  }

  get properties() {
    return this.#source.properties;
  }

  get count() {
    return this.state.$room.count ?? this.state.players.length;
  }

  get slow() {
    return Boolean(this.state.$room.slow);
  }

  /**
   * Tells the game of a push that is already part of `state`.
   * @protected
   * @param {{type: string, data: any}} push
   */
  emitPush(push) {
    // The game's handlers must find the names up to date.
    this.roster.update(this.state.$room.people);
    if (push.type === "said") this.roster.meet(push.data);
    this.events.emit(push.type, push.data);
    this.events.emit("*", push);
  }

  /** @type {Room["nameOf"]} */
  nameOf = (uid) => this.roster.nameOf(uid);

  /** @type {Room["translateName"]} */
  translateName = shownName;

  /** @type {Room["colorOf"]} */
  colorOf = (uid) => {
    // A player in a crowd knows no seat but their own, so only the uid gives all screens the same colour.
    return this.state.$room.count === undefined ? this.roster.colorOf(uid) : favouriteColor(uid);
  };

  /** @type {Room["setBadges"]} */
  setBadges = (badges) => {
    this.badges = badges;
    this.events.emit("badges");
  };
}
