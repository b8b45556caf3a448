/** The page's signed-in link to the server. It logs in again after every reconnection. */
import { Emitter } from "../emitter.js";
import { showOutage } from "../messages.js";
import { SITE } from "../site.js";
import { backoff } from "./backoff.js";
import { Connection, DISCONNECTED } from "./connection.js";
import { Courier, RESEND_MS } from "./courier.js";
import { Identity } from "./identity.js";
import { askFramer, goToSignIn } from "./sign-in.js";
/** @import { Reply } from "../../contract.js" */

/** @typedef {{link: string} | {token: string} | {jwt: string}} Link */

const PASSING_REFUSALS = ["unavailable", "rate_limited", "internal"];

/**
 * Emits `ready` after each login, `identity` when the player or name changes, `badlink` and `refused`,
 * and `displaced` with the name of this browser's player when a link signs the tab in as another.
 */
class Session extends Emitter {
  identity = new Identity();
  /** Emits each push under its type, and as `*` with `{type, data}`. */
  pushes = new Emitter();
  /** The latest `stats`, which may come while no page shows it. @type {{users: number, games: number} | null} */
  stats = null;
  /** Whether a scorekeeper was running at the last login. */
  recorded = false;

  #connection = new Connection(location.origin);
  #courier = new Courier(this.#connection);
  #ready = false;
  /** Aborted when the present socket closes. */
  #socketLife = new AbortController();
  /** @type {Link | null} */
  #link = null;

  /** @param {Link | null} link signs this device in as an existing player */
  start(link) {
    this.#link = link;
    this.pushes.on("stats", (stats) => (this.stats = stats));
    this.pushes.on("player.renamed", ({ name }) => {
      this.identity.update({ name });
      this.emit("identity");
    });
    this.#connection.on("open", () => this.#logIn());
    this.#connection.on("close", () => {
      this.#ready = false;
      this.#socketLife.abort();
      this.#socketLife = new AbortController();
      showOutage("Reconnecting…");
    });
    this.#connection.on("push", (push) => {
      this.pushes.emit(push.type, push.data);
      this.pushes.emit("*", push);
    });
    const wake = () => document.hidden || this.#connection.wake();
    document.addEventListener("visibilitychange", wake);
    addEventListener("online", wake);
    addEventListener("pageshow", ({ persisted }) => persisted && wake());
    this.#connection.wake();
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

  /** Resolves once the page is logged in. */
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
   * A request to the room that this page is in. It is kept through a reconnection, and applied once.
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
   * Repeats a request through an outage, showing the server's reason meanwhile. It gives up, as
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
    const clearOutage = () => socketLife.aborted || showOutage("");
    for (let failures = 0; !cancelled(); failures++) {
      const reply = await (type === "join" ? this.#courier.join(data) : this.#connection.request(type, data));
      if (cancelled()) break;
      if (!PASSING_REFUSALS.includes(reply.error ?? "")) {
        if (failures) clearOutage();
        return reply;
      }
      showOutage(reply.message ?? "");
      signal?.addEventListener("abort", clearOutage, { once: true });
      await new Promise((resolve) => setTimeout(resolve, backoff(failures)));
    }
    return DISCONNECTED;
  }

  /** @param {string} name */
  async rename(name) {
    const reply = await this.requestAtLeastOnce("setname", { name });
    if (reply.result) {
      this.identity.update({ name: reply.name, token: reply.token, introduced: true });
      this.emit("identity");
    }
    return reply;
  }

  becomeSecondPlayer() {
    this.identity.becomeSecondPlayer();
    this.dropOut();
  }

  /** Takes this tab out of its room as a closed tab would: the seat is held, and other devices stay. */
  dropOut() {
    this.#connection.redial();
  }

  async #logIn() {
    const { identity } = this;
    identity.refresh();
    const link = this.#link;
    let reply = DISCONNECTED;
    let way = null;
    for await (way of this.#waysIn()) {
      reply = await this.insist("login", way);
      if (reply === DISCONNECTED) return;
      this.#link = null;
      if (reply.result || reply.error === "forbidden" || "jwt" in way) break;
      if (way === link) this.emit("badlink", reply.message);
    }
    if (reply.result && way) {
      this.#welcome(reply, way === link, "jwt" in way);
    } else {
      this.#connection.stop();
      // Going back for a JWT that was just refused would never end.
      if (SITE.loginUrl && reply.error !== "forbidden" && !(way && "jwt" in way)) return goToSignIn();
      this.emit("refused", reply === DISCONNECTED ? "Sign in to play here." : reply.message);
    }
    showOutage("");
  }

  /** A server with new data does not know the token, and may block the name: fall back step by step. */
  async *#waysIn() {
    const { token, name, signedIn } = this.identity;
    if (this.#link) yield this.#link;
    // The framing site's user may have changed since this tab last played.
    const jwt = await askFramer();
    if (jwt) yield { jwt };
    if (token) yield { token };
    if (!SITE.guests || (signedIn && SITE.loginUrl)) return;
    if (name) yield { name };
    yield {};
  }

  /**
   * @param {Reply} login
   * @param {boolean} linked
   * @param {boolean} byJwt
   */
  #welcome(login, linked, byJwt) {
    const { identity } = this;
    const another = identity.uid !== login.uid;
    const displaced = linked && !byJwt && identity.token && another ? identity.name : null;
    if (displaced || byJwt) identity.keepToThisTab();
    const signedIn = byJwt || (identity.signedIn && !another);
    identity.update({ uid: login.uid, name: login.name, token: login.token, introduced: identity.introduced || linked || byJwt, signedIn });
    this.#ready = true;
    this.recorded = login.records === true;
    this.#courier.welcome(login);
    this.#connection.markHealthy();
    this.emit("identity");
    this.emit("ready");
    if (displaced) this.emit("displaced", displaced);
  }
}

export const session = new Session();
