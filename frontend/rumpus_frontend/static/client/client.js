/** One player, in a page of your own or in Node. index.d.ts describes it. */
import { DISCONNECTED } from "./connection.js";
import { RESEND_MS } from "./courier.js";
import { Link } from "./link.js";
import { Room } from "./room.js";
/** @import * as Public from "./index.js" */

export class Refused extends Error {
  /** @param {Public.Reply} reply */
  constructor({ error = "internal", message }) {
    super(message);
    this.name = "Refused";
    this.error = error;
  }
}

/** @implements {Public.Client} */
export class Client extends Link {
  uid = "";
  name = "";
  token = "";

  #options;
  #life = new AbortController();
  /** @type {Room | null} */
  #room = null;

  /**
   * @param {string | URL} url
   * @param {Public.ClientOptions} [options]
   */
  constructor(url, options = {}) {
    const Socket = options.WebSocket ?? globalThis.WebSocket;
    if (!Socket) throw new Error("There is no WebSocket here: use Node 22, or pass the `WebSocket` option.");
    super(new URL(url).origin.replace(/^ws/, "http"), Socket);
    this.#options = options;
    this.token = options.token ?? "";
  }

  async connect() {
    this.wake();
    const done = new AbortController();
    /** @type {Public.Reply} */
    const outcome = await new Promise((resolve) => {
      const timer = setTimeout(resolve, RESEND_MS, DISCONNECTED);
      done.signal.addEventListener("abort", () => clearTimeout(timer));
      this.on("refused", resolve, done.signal);
      this.whenReady(() => resolve({ result: true }), done.signal);
      this.#life.signal.addEventListener("abort", () => resolve(DISCONNECTED), { signal: done.signal });
    });
    done.abort();
    if (!outcome.result) this.close();
    accepted(outcome);
    return this;
  }

  close() {
    this.#life.abort();
    this.#room?.end("left");
    this.stop();
  }

  async logIn() {
    const { jwt, name } = this.#options;
    const way = jwt
      ? { jwt: typeof jwt === "string" ? jwt : await jwt() }
      : this.token
        ? { token: this.token }
        : { name };
    const reply = await this.insist("login", way);
    if (reply === DISCONNECTED) return;
    if (reply.result) {
      Object.assign(this, { uid: reply.uid, name: reply.name, token: reply.token });
      this.emit("outage", "");
      this.admit(reply);
    } else {
      this.emit("refused", reply);
      this.close();
    }
  }

  /** @type {Public.Client["create"]} */
  create = async (game, properties = {}) =>
    this.join(accepted(await this.requestAtLeastOnce("newgame", { game, properties })).gid);

  /** @type {Public.Client["search"]} */
  search = async (game, properties = {}, signal) => {
    const done = new AbortController();
    /** @type {Public.Reply} */
    const outcome = await new Promise((resolve) => {
      const end = (message = "The search has ended.") => resolve({ result: false, error: "stale", message });
      this.pushes.on("matched", ({ gid }) => resolve({ result: true, gid }), done.signal);
      this.pushes.on("searchended", () => end(), done.signal);
      if (signal?.aborted || this.#life.signal.aborted) return end();
      for (const each of [signal, this.#life.signal])
        each?.addEventListener("abort", () => end(), { signal: done.signal });
      // A seek ends with its socket, so each new socket asks again.
      this.whenReady(async () => {
        const reply = await this.insist("search", { game, properties }, done.signal);
        if (!reply.result && reply !== DISCONNECTED) resolve(reply);
      }, done.signal);
    });
    done.abort();
    if (signal?.aborted) this.request("cancelsearch");
    return this.join(accepted(outcome).gid);
  };

  /** @type {Public.Client["join"]} */
  join = async (gid, { watch = false } = {}) => {
    if (this.#life.signal.aborted) throw new Refused(DISCONNECTED);
    this.#room?.end("left");
    const room = (this.#room = new Room(this, gid, watch));
    accepted(await room.entered);
    return /** @type {any} */ (room);
  };
}

/** @param {Public.Reply} reply */
function accepted(reply) {
  if (!reply.result) throw new Refused(reply);
  return reply;
}
