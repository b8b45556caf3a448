/** Sends a client's room requests one at a time, and again after a lost socket. Marks have each applied once. */
import { RESEND_MS } from "./logged-in-connection.js";
import { DISCONNECTED } from "./refusals.js";
/** @import { LoggedInConnection } from "./logged-in-connection.js" */
/** @import { Reply } from "./index.js" */

const RETRY_MS = 250;
/** These speak only of one copy of a request, and say nothing of an earlier copy. */
const INCONCLUSIVE_ERRORS = ["disconnected", "unavailable", "rate_limited"];

export class RoomRequests {
  /** The room that the server counts this socket in, or "" for none. */
  joinedGid = "";

  #server;
  #sender = randomSender();
  #number = 0;
  #queued = 0;
  /** @type {Promise<unknown>} */
  #lastQueued = Promise.resolve();
  /** @type {Promise<unknown>} */
  #lastJoin = Promise.resolve();
  #leaving = false;
  #endPause = () => {};

  /** @param {LoggedInConnection} server */
  constructor(server) {
    this.#server = server;
    server.on("ready", () => this.#endPause());
    server.on("close", () => {
      this.joinedGid = "";
    });
    server.pushes.on("roomclosed", ({ gid }) => this.#noteExit(gid));
  }

  /** Whether a request other than `join` still awaits its outcome. */
  get busy() {
    return this.#queued > 0;
  }

  /** Resolves once every request made so far has its outcome. */
  async settled() {
    await this.#lastQueued;
    await this.#lastJoin;
  }

  /**
   * A `join` passes the queue, since the requests there may be waiting for it.
   * @param {object} data
   * @param {(reply: Reply) => void} onJoined is called before the room's pushes are emitted
   * @returns {Promise<Reply>}
   */
  async join(data, onJoined) {
    // It would take back the seat that is being given up.
    if (this.#leaving) return DISCONNECTED;
    /** @param {Reply} reply */
    const onReply = (reply) => {
      if (!reply.result) return;
      this.joinedGid = reply.gid;
      this.#endPause();
      onJoined(reply);
    };
    const reply = this.#server.request("join", data, { mark: this.#mark(), onReply });
    this.#lastJoin = reply;
    return reply;
  }

  /**
   * @param {string} gid
   * @param {string} type
   * @param {object} data
   * @param {AbortSignal} roomClosed says that the room will not be joined again
   */
  send(gid, type, data, roomClosed) {
    const deadline = Date.now() + RESEND_MS;
    const sendable = () => this.joinedGid === gid;
    const wanted = () => Date.now() < deadline && (sendable() || !roomClosed.aborted);
    return this.#enqueue(() => this.#deliver(type, { gid, ...data }, sendable, wanted));
  }

  /**
   * A `leave` needs no `join` on its socket, so it is sent even after the client has turned to another room.
   * @param {string} gid
   */
  leave(gid) {
    const { stopped } = this.#server;
    const deadline = Date.now() + RESEND_MS;
    const sendable = () => this.#server.online;
    const wanted = () => Date.now() < deadline && !stopped.aborted;
    return this.#enqueue(async () => {
      this.#leaving = true;
      const reply = await this.#deliver("leave", { gid }, sendable, wanted);
      this.#leaving = false;
      if (reply.result) this.#noteExit(gid);
      return reply;
    });
  }

  /**
   * With nothing ahead of it a request goes at once, so that a `close` in the same tick comes after it.
   * @param {() => Promise<Reply>} deliver
   */
  #enqueue(deliver) {
    const delivery = this.#queued === 0 ? deliver() : this.#lastQueued.then(deliver);
    this.#queued++;
    const reply = delivery.finally(() => this.#queued--);
    this.#lastQueued = reply;
    return reply;
  }

  /**
   * @param {string} type
   * @param {object} data
   * @param {() => boolean} sendable
   * @param {() => boolean} wanted
   * @returns {Promise<Reply>} `disconnected` if no outcome could be had in time
   */
  async #deliver(type, data, sendable, wanted) {
    let copies = 0;
    while (wanted()) {
      if (sendable()) {
        if (copies === 0) this.#number++;
        copies++;
        const reply = await this.#server.request(type, data, { mark: this.#mark() });
        if (!INCONCLUSIVE_ERRORS.includes(reply.error ?? "")) return reply;
        // The server's refusal of the only copy is an outcome.
        if (copies === 1 && reply !== DISCONNECTED) return reply;
      }
      await this.#pause();
    }
    return DISCONNECTED;
  }

  #pause() {
    return new Promise((resolve) => {
      this.#endPause = () => resolve(null);
      setTimeout(resolve, RETRY_MS);
    });
  }

  /** @param {string} gid */
  #noteExit(gid) {
    if (this.joinedGid === gid) this.joinedGid = "";
  }

  /** @returns {[string, number]} */
  #mark() {
    return [this.#sender, this.#number];
  }
}

function randomSender() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => (byte % 36).toString(36)).join("");
}
