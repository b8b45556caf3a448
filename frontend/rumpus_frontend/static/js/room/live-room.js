/** The `room` that a game is given, fed by the server's pushes. contract.d.ts describes its public part. */
import { Emitter } from "../../client/emitter.js";
import { playersAfter } from "../../client/players.js";
import { setTurn } from "../attention.js";
import { announce, notice } from "../messages.js";
import { session } from "../net/session.js";
import { countdown } from "./countdown.js";
import { invitation, openDeviceLink } from "./invitation.js";
import { Roster } from "./roster.js";
/** @import { Properties, Room, State } from "../../contract.js" */

const SIGNAL_MS = 1000 / 15;

/** @implements {Room<{}>} */
export class LiveRoom {
  me = session.identity.uid;
  /** @type {Record<string, string>} */
  badges = {};
  announce = announce;
  notice = notice;

  roster = new Roster();

  #events = new Emitter();
  /** @type {{value: unknown} | null} */
  #nextSignal = null;
  #signalling = false;

  /** @param {{state: State, properties: Properties, tv: boolean, hosted: boolean, closed: AbortSignal, leave: (next?: object) => void}} visit */
  constructor({ state, properties, tv, hosted, closed, leave }) {
    this.gid = state.gid;
    this.state = state;
    this.properties = properties;
    this.tv = tv;
    this.hosted = hosted;
    this.closed = closed;
    this.leave = () => leave();
    this.findOpponent = () => leave({ searchFor: state.game, properties: this.properties });
    this.roster.read(state);
    closed.addEventListener("abort", () => setTurn(false));
  }

  /**
   * @param {string} type
   * @param {any} data
   */
  receive(type, data) {
    if (type === "join") this.properties = data.properties;
    if (type === "state") this.roster.read(data);
    if (["said", "renamed", "playerjoined"].includes(type))
      this.roster.meet({ uid: data.uid, name: data.name });
    if (type === "room.person") this.roster.meet(data.person);
    const players = playersAfter(this.state.players, type, data);
    if (players) this.state = type === "state" ? data : { ...this.state, players };
    this.#events.emit(type, data);
    this.#events.emit("*", { type, data });
    if (players) this.#events.emit("change", this.state);
  }

  /** @type {Room["on"]} */
  on = (type, handler) => this.#events.on(type, handler, this.closed);

  /** @type {Room["can"]} */
  can = (action) => this.state.actions.includes(action);

  /** @type {Room["request"]} */
  request = async (type, data, { quiet = false } = {}) => {
    const reply = await session.requestOnce(
      type,
      { gid: this.gid, round: this.state.round, ...data },
      this.closed,
    );
    if (reply.message && !reply.result && !quiet && !this.closed.aborted) notice(reply.message);
    return reply;
  };

  /**
   * One of the room's own requests, which hold in whatever round they arrive.
   * @type {Room["request"]}
   */
  requestAnyRound = (type, data, settings) => this.request(type, { ...data, round: undefined }, settings);

  /** @type {Room["signal"]} */
  signal = async (value) => {
    this.#nextSignal = { value };
    if (this.#signalling) return;
    this.#signalling = true;
    // One at a time, so that a move never waits behind a queue of cursors.
    while (this.#nextSignal && !this.closed.aborted) {
      const sent = session.request("signal", { gid: this.gid, ...this.#nextSignal });
      this.#nextSignal = null;
      await Promise.all([sent, new Promise((resolve) => setTimeout(resolve, SIGNAL_MS))]);
    }
    this.#signalling = false;
  };

  /** @type {Room["nameOf"]} */
  nameOf = (uid) => this.roster.nameOf(uid);

  /** @type {Room["colorOf"]} */
  colorOf = (uid) => this.roster.colorOf(uid);

  /** @type {Room["setBadges"]} */
  setBadges = (badges) => {
    this.badges = badges;
    this.#events.emit("badges");
  };

  /** @type {Room["setTurn"]} */
  setTurn = (mine) => setTurn(mine && !this.closed.aborted && !this.state.watching);

  /** @type {Room["countdown"]} */
  countdown = (show) => countdown(this.gid, this.closed, show);

  /** Whether this page speaks for the room's owner. */
  get inCharge() {
    return this.state.owner === this.me && !this.state.watching;
  }

  invitation = () => invitation(this);

  linkDevice = () => openDeviceLink(this);
}
