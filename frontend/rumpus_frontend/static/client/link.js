/** A logged-in link to a server. It logs in again after every reconnection. */
import { backoff } from "./backoff.js";
import { Connection, DISCONNECTED } from "./connection.js";
import { Courier, RESEND_MS } from "./courier.js";
import { Emitter } from "./emitter.js";
/** @import { Reply } from "./index.js" */

const PASSING_REFUSALS = ["unavailable", "rate_limited", "internal"];

/** Emits `ready` after each login, and `outage` with a sentence for the player, or with "" once it is over. */
export class Link extends Emitter {
  /** Emits each push under its type, and as `*` with `{type, data}`. */
  pushes = new Emitter();

  #connection;
  #courier;
  #ready = false;
  /** Aborted when the present socket closes. */
  #socketLife = new AbortController();

  /**
   * @param {string} origin
   * @param {typeof WebSocket} Socket
   */
  constructor(origin, Socket) {
    super();
    this.#connection = new Connection(origin, Socket);
    this.#courier = new Courier(this.#connection);
    this.#connection.on("open", () => this.logIn());
    this.#connection.on("close", () => {
      this.#ready = false;
      this.#socketLife.abort();
      this.#socketLife = new AbortController();
      this.emit("outage", "Reconnecting…");
    });
    this.#connection.on("push", (push) => {
      this.pushes.emit(push.type, push.data);
      this.pushes.emit("*", push);
    });
  }

  /** Called on each new socket. It is to `insist` on `login`, and then to call `admit` or `stop`. */
  async logIn() {}

  /** @param {Reply} login */
  admit(login) {
    this.#ready = true;
    this.#courier.welcome(login);
    this.#connection.markHealthy();
    this.emit("ready");
  }

  /** Dials, or checks that the socket is alive, as is wise when a page has been hidden. */
  wake() {
    this.#connection.wake();
  }

  stop() {
    this.#connection.stop();
  }

  /** Leaves any room as a closed tab would: the seat is held, and other devices stay. */
  dropOut() {
    this.#connection.redial();
  }

  /**
   * Runs `task` on this socket, if it is logged in, and on each later one.
   * @param {() => void} task
   * @param {AbortSignal} signal
   */
  whenReady(task, signal) {
    if (signal.aborted) return;
    this.on("ready", task, signal);
    if (this.#ready) task();
  }

  get online() {
    return this.#ready;
  }

  /** Resolves once it is logged in. */
  async ready() {
    const once = new AbortController();
    await new Promise((resolve) => this.whenReady(() => resolve(null), once.signal));
    once.abort();
  }

  /**
   * @param {string} type
   * @param {object} [data]
   */
  request(type, data) {
    return this.#ready ? this.#connection.request(type, data) : Promise.resolve(DISCONNECTED);
  }

  /**
   * A request to the room that it is in. It is kept through a reconnection, and applied once.
   * @type {Courier["send"]}
   */
  requestOnce(type, data, signal) {
    return this.#courier.send(type, data, signal);
  }

  /**
   * A request that does no harm twice, so that it is simply sent again after a reconnection.
   * @param {string} type
   * @param {object} data
   */
  async requestAtLeastOnce(type, data) {
    const deadline = Date.now() + RESEND_MS;
    let reply = await this.request(type, data);
    while (reply === DISCONNECTED && Date.now() < deadline) {
      await new Promise((resolve) => setTimeout(resolve, backoff(0)));
      reply = await this.request(type, data);
    }
    return reply;
  }

  /**
   * Repeats a request through an outage, giving the server's reason meanwhile. It gives up, as
   * `disconnected`, when the socket closes or `signal` is aborted.
   * @param {string} type
   * @param {object} [data]
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  async insist(type, data, signal) {
    if (!this.#ready && type !== "login") return DISCONNECTED;
    const socketLife = this.#socketLife.signal;
    const cancelled = () => socketLife.aborted || signal?.aborted;
    const clearOutage = () => socketLife.aborted || this.emit("outage", "");
    for (let failures = 0; !cancelled(); failures++) {
      const reply = await (type === "join" ? this.#courier.join(data) : this.#connection.request(type, data));
      if (cancelled()) break;
      if (!PASSING_REFUSALS.includes(reply.error ?? "")) {
        if (failures) clearOutage();
        return reply;
      }
      this.emit("outage", reply.message ?? "");
      signal?.addEventListener("abort", clearOutage, { once: true });
      await new Promise((resolve) => setTimeout(resolve, backoff(failures)));
    }
    return DISCONNECTED;
  }
}
