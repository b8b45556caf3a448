/** A room's state as a store, kept current through reconnections. index.d.ts describes it. */
import { DISCONNECTED } from "./connection.js";
import { Emitter } from "./emitter.js";
import { playersAfter } from "./players.js";
/** @import { Link } from "./link.js" */
/** @import * as Public from "./index.js" */

/** @implements {Public.Room} */
export class Room {
  /** `entered` waits for the first. */
  state = /** @type {Public.State} */ ({});
  properties = {};

  #link;
  #events = new Emitter();
  #life = new AbortController();
  /** For the pushes of the present socket. */
  #listening = new AbortController();
  /** @type {(outcome: Public.Reply) => void} */
  #enter = () => {};

  /**
   * @param {Link} link
   * @param {string} gid
   * @param {boolean} watch
   */
  constructor(link, gid, watch) {
    this.#link = link;
    this.gid = gid;
    this.closed = this.#life.signal;
    /** @type {Promise<Public.Reply>} */
    this.entered = new Promise((resolve) => (this.#enter = resolve));
    link.whenReady(() => this.#join(watch), this.closed);
  }

  /** @param {boolean} watch */
  async #join(watch) {
    // A socket may deliver the pushes that follow the reply before this function goes on.
    /** @type {{type: string, data: any}[]} */
    const early = [];
    this.#listening.abort();
    const { signal } = (this.#listening = new AbortController());
    let joined = false;
    this.#link.pushes.on("*", (push) => (joined ? this.#receive(push) : early.push(push)), signal);
    const reply = await this.#link.insist("join", { gid: this.gid, watch }, this.closed);
    if (reply === DISCONNECTED) return;
    if (!reply.result) {
      this.#enter(reply);
      return this.end("closed");
    }
    joined = true;
    this.gid = reply.gid;
    for (const push of [{ type: "join", data: reply }, ...early]) this.#receive(push);
  }

  /** @param {{type: string, data: any}} push */
  #receive({ type, data }) {
    if (
      data.gid !== this.gid ||
      this.closed.aborted ||
      (!this.state.gid && type !== "join" && type !== "state")
    )
      return;
    if (type === "roomclosed") return this.end(data.reason);
    if (type === "join") this.properties = data.properties;
    const before = this.state;
    const players = playersAfter(before.players, type, data);
    if (type === "state") this.state = data;
    else if (players) this.state = { ...before, players };
    this.#events.emit(type, data);
    if (this.state === before) return;
    this.#events.emit("change", this.state);
    this.#enter({ result: true });
  }

  /** @param {string} reason */
  end(reason) {
    if (this.closed.aborted) return;
    this.#life.abort();
    this.#listening.abort();
    this.#enter(DISCONNECTED);
    this.#events.emit("roomclosed", { gid: this.gid, reason });
  }

  getSnapshot = () => this.state;

  /** @type {Public.Room["subscribe"]} */
  subscribe = (listener) => {
    listener(this.state);
    return this.on("change", listener);
  };

  /**
   * @param {string} type
   * @param {(data: any) => void} handler
   */
  on = (type, handler) => {
    const listening = new AbortController();
    this.#events.on(type, handler, listening.signal);
    return () => listening.abort();
  };

  /** @param {string} action */
  can = (action) => this.state.actions.includes(action);

  /**
   * @param {string} type
   * @param {any} [data]
   */
  request = (type, data) =>
    this.#link.requestOnce(type, { gid: this.gid, round: this.state.round, ...data }, this.closed);

  leave = async () => {
    const reply = await this.#link.requestOnce("leave", { gid: this.gid }, this.closed);
    this.end("left");
    return reply;
  };
}
