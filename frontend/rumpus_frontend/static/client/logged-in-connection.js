/** A connection that logs in on each new socket, and repeats requests through an outage. */
import { Emitter } from "./emitter.js";
import { DISCONNECTED, RECONNECTING, SIGN_IN_FAILED, SIGNING_IN_AGAIN } from "./refusals.js";
import { backoff, sleep } from "./waiting.js";
/** @import { Connection, Sending } from "./connection.js" */
/** @import { Login, Reply } from "./index.js" */

/** A request is sent again for this long, and is then refused as `disconnected`. */
export const RESEND_MS = 30_000;
const RETRY_MS = 250;
const TEMPORARY_ERRORS = ["unavailable", "rate_limited", "internal"];

/** @param {Reply} reply */
export function isTemporary(reply) {
  return TEMPORARY_ERRORS.includes(reply.error ?? "");
}

/**
 * Emits `ready` and `refused` with the reply to `login`, `outage` with a sentence, `close` for each socket,
 * `stop` with a refusal, and `unauthorized` when a request is refused for want of a fresh sign-in.
 */
export class LoggedInConnection extends Emitter {
  /** Emits each push under its type. */
  pushes = new Emitter();
  online = false;
  /** This changes whenever a socket closes, so that work begun on one is not carried on with the next. */
  socketNumber = 0;
  /** The refusal whose message the last `outage` event had. @type {Reply | null} */
  outage = null;

  #connection;
  #login;
  #life = new AbortController();
  #hasLoggedIn = false;
  #uid = "";

  /**
   * @param {Connection} connection
   * @param {Login} login
   */
  constructor(connection, login) {
    super();
    this.#connection = connection;
    this.#login = login;
    connection.on("open", () => this.#logIn());
    connection.on("close", () => {
      this.online = false;
      this.socketNumber++;
      this.emit("close");
      if (connection.running) this.#setOutage(RECONNECTING);
    });
    connection.on("push", (push) => {
      this.pushes.emit(push.type, push.data);
      this.pushes.emit("*", push);
    });
  }

  /** `stop` aborts this with a refusal as its reason. The next `start` makes a new one. */
  get stopped() {
    return this.#life.signal;
  }

  start() {
    if (this.stopped.aborted) {
      this.#life = new AbortController();
      this.#hasLoggedIn = false;
    }
    this.#connection.start();
  }

  stop() {
    this.#end(DISCONNECTED);
    this.#setOutage(null);
  }

  /** @param {Reply} refusal is the outcome of all that is still waiting */
  #end(refusal) {
    // The socket goes first, since a handler that hears of the end may start again.
    this.#connection.stop();
    this.emit("stop", refusal);
    this.#life.abort(refusal);
  }

  /**
   * Runs `task` on this socket, if it is logged in, and on each later one.
   * @param {() => void} task
   * @param {AbortSignal} signal
   */
  whenReady(task, signal) {
    if (signal.aborted) return;
    this.on("ready", task, signal);
    if (this.online) task();
  }

  /**
   * @param {string} type
   * @param {object} [data]
   * @param {Sending} [sending]
   */
  async request(type, data, sending) {
    if (!this.online) return DISCONNECTED;
    const reply = this.#connection.request(type, data, sending);
    reply.then((answer) => answer.error === "unauthorized" && this.emit("unauthorized", answer));
    return reply;
  }

  /**
   * @param {string} type
   * @param {object} [data]
   */
  async requestAtLeastOnce(type, data) {
    const { stopped } = this;
    const deadline = Date.now() + RESEND_MS;
    let sender = "";
    while (!stopped.aborted && Date.now() < deadline) {
      if (this.online) sender ||= this.#uid;
      // The next socket may log in as another player, who has not asked for this.
      if (sender && sender !== this.#uid) break;
      const reply = await this.request(type, data);
      if (reply !== DISCONNECTED) return reply;
      await this.#pause();
    }
    return DISCONNECTED;
  }

  /**
   * @param {string} type
   * @param {object} [data]
   * @param {AbortSignal} [signal]
   */
  async requestUntilServed(type, data, signal) {
    const { stopped } = this;
    while (!stopped.aborted && !signal?.aborted) {
      const reply = await this.retryOnThisSocket(() => this.request(type, data), signal);
      if (reply !== DISCONNECTED) return reply;
      await this.#pause();
    }
    return DISCONNECTED;
  }

  /**
   * Repeats a request while its refusal is temporary, and meanwhile gives the server's reason as the outage.
   * It gives up, as `disconnected`, when the socket closes or `signal` is aborted.
   * @param {() => Promise<Reply>} send
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  async retryOnThisSocket(send, signal) {
    const { socketNumber } = this;
    const wanted = () => this.socketNumber === socketNumber && !signal?.aborted;
    let failures = 0;
    try {
      while (wanted()) {
        const reply = await send();
        if (!wanted()) break;
        if (!isTemporary(reply)) return reply;
        this.#setOutage(reply);
        await sleep(backoff(failures));
        failures++;
      }
      return DISCONNECTED;
    } finally {
      // An outage that a `login` met is not over until the login has been accepted.
      if (failures > 0 && this.online && this.socketNumber === socketNumber) this.#setOutage(null);
    }
  }

  async #logIn() {
    const { socketNumber } = this;
    const onThisSocket = () => this.socketNumber === socketNumber;
    /** @param {object} data */
    const attempt = async (data) => {
      if (!onThisSocket()) return DISCONNECTED;
      return this.retryOnThisSocket(() => this.#connection.request("login", data));
    };

    for (let failures = 0; onThisSocket(); failures++) {
      let reply;
      try {
        reply = await this.#login(attempt);
      } catch (cause) {
        reply = { ...SIGN_IN_FAILED, cause };
        // What worked once will probably work again: the outage may have reached the site that gives JWTs.
        if (this.#hasLoggedIn && onThisSocket()) {
          this.#setOutage(SIGNING_IN_AGAIN);
          await sleep(backoff(failures));
          continue;
        }
      }
      if (onThisSocket() && reply !== DISCONNECTED) this.#concludeLogin(reply);
      return;
    }
  }

  /** @param {Reply} reply */
  #concludeLogin(reply) {
    if (!reply.result) {
      this.#end(reply);
      // The outage is not over, but the client is no longer reconnecting.
      if (this.outage) this.#setOutage(reply.message ? reply : SIGN_IN_FAILED);
      this.emit("refused", reply);
      return;
    }
    this.online = true;
    this.#hasLoggedIn = true;
    this.#uid = reply.uid;
    this.#connection.resetBackoff();
    this.emit("ready", reply);
    // A handler may have closed the socket again.
    if (this.online) this.#setOutage(null);
  }

  /** Waits for the next login, but only briefly, so that the caller can see whether to give up. */
  #pause() {
    return new Promise((resolve) => {
      const resume = () => {
        clearTimeout(timer);
        stopListening();
        resolve(null);
      };
      const timer = setTimeout(resume, RETRY_MS);
      const stopListening = this.on("ready", resume);
    });
  }

  /** @param {Reply | null} reason */
  #setOutage(reason) {
    const text = reason?.message ?? "";
    if (text === (this.outage?.message ?? "")) return;
    this.outage = text ? reason : null;
    this.emit("outage", text);
  }
}
