/** Sends a room's requests one at a time, and again after a lost socket. Their marks have each applied once. */
import { DISCONNECTED } from "./connection.js";
/** @import { Connection } from "./connection.js" */
/** @import { Reply } from "./index.js" */

export const RESEND_MS = 30_000;
const RETRY_MS = 250;
/** These speak only of one copy, and say nothing of an earlier one. */
const PASSING = ["disconnected", "unavailable", "rate_limited"];

export class Courier {
  #connection;
  #sender = Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => (byte % 36).toString(36)).join(
    "",
  );
  #number = 0;
  /** What the last `login` said. */
  #honoured = false;
  #loggedIn = false;
  /** Whether this socket has been let into a room, or turned away. */
  #joined = false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #wake = () => {};

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.on("close", () => (this.#loggedIn = this.#joined = false));
  }

  /** @param {Reply} login */
  welcome(login) {
    this.#honoured = login.marks === true;
    this.#loggedIn = true;
    this.#wake();
  }

  /** @param {object} [data] */
  async join(data) {
    const reply = await this.#connection.request("join", data, this.#mark());
    if (!PASSING.includes(reply.error ?? "")) this.#joined = true;
    this.#wake();
    return reply;
  }

  /**
   * The reply, or `disconnected` if none could be had in time.
   * @param {string} type
   * @param {object} data
   * @param {AbortSignal} [signal] gives up
   * @returns {Promise<Reply>}
   */
  send(type, data, signal) {
    if (!this.#honoured)
      return this.#loggedIn ? this.#connection.request(type, data) : Promise.resolve(DISCONNECTED);
    const deadline = Date.now() + RESEND_MS;
    const wanted = () => Date.now() < deadline && !signal?.aborted;
    const reply = this.#queue.then(() => this.#deliver(type, data, wanted));
    this.#queue = reply;
    return reply;
  }

  /**
   * @param {string} type
   * @param {object} data
   * @param {() => boolean} wanted
   */
  async #deliver(type, data, wanted) {
    let sent = false;
    while (wanted() && this.#honoured) {
      if (type === "leave" ? this.#loggedIn : this.#joined) {
        if (!sent) this.#number++;
        const reply = await this.#connection.request(type, data, this.#mark());
        if (sent ? !PASSING.includes(reply.error ?? "") : reply !== DISCONNECTED) return reply;
        sent = true;
      }
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        setTimeout(resolve, RETRY_MS);
      });
    }
    return DISCONNECTED;
  }

  /** @returns {[string, number] | undefined} */
  #mark() {
    return this.#honoured ? [this.#sender, this.#number] : undefined;
  }
}
