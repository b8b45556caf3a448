/** Holds one WebSocket at a time. It matches replies to requests, notices a dead socket, and dials again. */
import { Emitter } from "./emitter.js";
import { DISCONNECTED, NOT_JSON } from "./refusals.js";
import { backoff } from "./waiting.js";
/** @import { Reply } from "./index.js" */

const DIAL_MS = 8000;
const IDLE_MS = 15_000;
const SLOW_REPLY_MS = 1000;
const PONG_MS = 3000;
const OPEN = 1;

/**
 * @typedef {object} Sending
 * @property {[sender: string, number: number]} [mark]
 * @property {(reply: Reply) => void} [onReply] is called before the pushes that follow the reply are emitted.
 *   A promise is too late for that, since Node's `ws` delivers several frames in one tick.
 */

/** Emits `open`, `close`, and `push` with `{type, data}`. */
export class Connection extends Emitter {
  running = false;

  #origin;
  #Socket;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, (reply: Reply) => void>} */
  #unanswered = new Map();
  #lastId = 0;
  #failures = 0;
  #probing = false;
  /** This runs the one thing that happens next if nothing is heard: a dial, a probe or a hang-up. */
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

  get awaitsReply() {
    return this.#unanswered.size > 0;
  }

  start() {
    if (this.running) return;
    this.running = true;
    this.#failures = 0;
    this.#dial();
  }

  stop() {
    this.running = false;
    this.#hangUp();
  }

  /** Dials now, or probes the socket. A phone that slept keeps one that looks open and is not. */
  check() {
    if (this.#socket) this.#probe();
    else this.#dial();
  }

  /** Replaces the socket at once. */
  reconnect() {
    this.#hangUp();
    this.#dial();
  }

  /** Lets the next retry be quick, once a socket has proved good. */
  resetBackoff() {
    this.#failures = 0;
  }

  /**
   * @param {string} type
   * @param {object} [data]
   * @param {Sending} [sending]
   * @returns {Promise<Reply>}
   */
  async request(type, data, { mark, onReply } = {}) {
    if (this.#socket?.readyState !== OPEN) return DISCONNECTED;
    const id = ++this.#lastId;
    let frame;
    try {
      frame = JSON.stringify({ type, data, id, mark });
    } catch (cause) {
      return { ...NOT_JSON, cause };
    }
    this.#socket.send(frame);
    const slow = setTimeout(() => this.#probe(), SLOW_REPLY_MS);
    return new Promise((resolve) => {
      this.#unanswered.set(id, (reply) => {
        clearTimeout(slow);
        resolve(reply);
        onReply?.(reply);
      });
    });
  }

  /** Firefox delays a WebSocket for longer after each that fails, so only the first retry is blind. */
  async #dialOnceReady() {
    if (this.#failures <= 1 || (await this.#serverIsReady())) this.#dial();
    else if (!this.#socket) this.#dialLater();
  }

  async #serverIsReady() {
    try {
      // From another origin the status is hidden, and any answer will do.
      const { status } = await fetch(`${this.#origin}/readyz`, {
        cache: "no-store",
        mode: "no-cors",
        signal: AbortSignal.timeout(PONG_MS),
      });
      return status < 500;
    } catch {
      return false;
    }
  }

  #dial() {
    if (!this.running || this.#socket) return;
    const socket = new this.#Socket(`${this.#origin.replace("http", "ws")}/ws`);
    const onLost = () => {
      if (this.#socket === socket) this.#hangUp();
    };
    socket.onopen = () => {
      this.#heard();
      this.emit("open");
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = onLost;
    socket.onerror = onLost;
    this.#socket = socket;
    this.#next(DIAL_MS, () => this.#hangUp());
  }

  #dialLater() {
    this.#next(backoff(this.#failures), () => this.#dialOnceReady());
    this.#failures++;
  }

  /** @param {{type: string, data?: any, id?: number}} frame */
  #receive({ type, data = {}, id }) {
    this.#heard();
    if (id == null) {
      this.emit("push", { type, data });
      return;
    }
    const answer = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    answer?.(data);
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

  /** This does not wait for the closing handshake, which a dead socket never finishes. */
  #hangUp() {
    const socket = this.#socket;
    this.#socket = null;
    this.#dialLater();
    if (!socket) return;
    // `onerror` stays, since `ws` throws an error that nothing listens for.
    socket.onopen = null;
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
    for (const answer of this.#unanswered.values()) answer(DISCONNECTED);
    this.#unanswered.clear();
    this.emit("close");
  }

  /**
   * @param {number} delay
   * @param {() => void} step
   */
  #next(delay, step) {
    clearTimeout(this.#timer);
    if (this.running) this.#timer = setTimeout(step, delay);
  }
}
