/** One WebSocket at a time: it matches replies to requests, notices a dead link, and dials again. */
import { Emitter } from "./emitter.js";
import { backoff } from "./backoff.js";
/** @import { Reply } from "./index.js" */

const DIAL_MS = 8000;
const IDLE_MS = 15_000;
const SLOW_REPLY_MS = 1000;
const PONG_MS = 3000;
const OPEN = 1;

/** @type {Reply} */
export const DISCONNECTED = {
  result: false,
  error: "disconnected",
  message: "Not connected just now. Try again in a moment.",
};

/** Emits `open`, `close`, and `push` with `{type, data}`. */
export class Connection extends Emitter {
  #origin;
  #Socket;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, (reply: Reply) => void>} */
  #unanswered = new Map();
  #lastId = 0;
  #failures = 0;
  #stopped = false;
  #probing = false;
  /** The one thing that happens next if nothing is heard: a dial, a probe or a hang-up. */
  #timer = 0;

  /**
   * @param {string} origin the server's, such as https://play.example.org
   * @param {typeof WebSocket} Socket
   */
  constructor(origin, Socket) {
    super();
    this.#Socket = Socket;
    this.#origin = origin;
  }

  /** Dials, or checks the socket. A phone that slept, or changed network, keeps one that looks open and is not. */
  wake() {
    if (this.#socket) this.#probe();
    else this.#dial();
  }

  stop() {
    this.#stopped = true;
    this.#hangUp();
  }

  /** Replaces the socket at once, which takes this tab out of any room or search. */
  redial() {
    this.#hangUp();
    this.#dial();
  }

  /** The link has proved good, so the next retry may be quick. */
  markHealthy() {
    this.#failures = 0;
  }

  /**
   * @param {string} type
   * @param {object} [data]
   * @param {[sender: string, number: number]} [mark]
   * @returns {Promise<Reply>}
   */
  request(type, data, mark) {
    if (this.#socket?.readyState !== OPEN) return Promise.resolve(DISCONNECTED);
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ type, data, id, mark }));
    setTimeout(() => this.#unanswered.has(id) && this.#probe(), SLOW_REPLY_MS);
    return new Promise((resolve) => this.#unanswered.set(id, resolve));
  }

  /** Firefox delays a WebSocket for longer after each that fails, so only the first retry is blind. */
  async #dialOnceReady() {
    // From another origin the status is hidden, and any answer will do.
    /** @type {RequestInit} */
    const settings = { cache: "no-store", mode: "no-cors", signal: AbortSignal.timeout(PONG_MS) };
    const ask = () =>
      fetch(`${this.#origin}/readyz`, settings).then(
        ({ status }) => status < 500,
        () => false,
      );
    if (this.#failures <= 1 || this.#stopped || (await ask())) this.#dial();
    else if (!this.#socket) this.#hangUp();
  }

  #dial() {
    if (this.#stopped || this.#socket) return;
    const socket = new this.#Socket(`${this.#origin.replace("http", "ws")}/ws`);
    socket.onopen = () => {
      this.#heard();
      this.emit("open");
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = socket.onerror = () => this.#socket === socket && this.#hangUp();
    this.#socket = socket;
    this.#next(DIAL_MS, () => this.#hangUp());
  }

  /** @param {{type: string, data?: any, id?: number}} frame */
  #receive({ type, data = {}, id }) {
    this.#heard();
    if (id == null) return this.emit("push", { type, data });
    this.#unanswered.get(id)?.(data);
    this.#unanswered.delete(id);
  }

  #heard() {
    this.#probing = false;
    this.#next(IDLE_MS, () => this.#probe());
  }

  #probe() {
    if (this.#probing || this.#socket?.readyState !== OPEN) return;
    this.#probing = true;
    this.request("ping");
    this.#next(PONG_MS, () => this.#hangUp());
  }

  /** Does not wait for the closing handshake, which a dead link never finishes. */
  #hangUp() {
    const socket = this.#socket;
    this.#socket = null;
    this.#next(backoff(this.#failures++), () => this.#dialOnceReady());
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    for (const resolve of this.#unanswered.values()) resolve(DISCONNECTED);
    this.#unanswered.clear();
    this.emit("close");
  }

  /**
   * @param {number} delay
   * @param {() => void} step
   */
  #next(delay, step) {
    clearTimeout(this.#timer);
    if (!this.#stopped) this.#timer = setTimeout(step, delay);
  }
}
