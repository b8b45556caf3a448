/** The page's client. It logs in as the player whom this browser remembers. */
import { Emitter } from "../../client/emitter.js";
import { Client } from "../../client/index.js";
import { showOutage } from "../messages.js";
import { SITE } from "../site.js";
import { Identity } from "./identity.js";
import { askFramer } from "./sign-in.js";
/** @import { Reply } from "../../contract.js" */

/**
 * The data of a `login`. The protocol calls a device link's code `link`.
 * @typedef {{link?: string, token?: string, jwt?: string, name?: string}} Credentials
 */

/** @type {Reply} */
const NO_WAY_IN = { result: false, error: "unauthorized", message: "Sign in to play here." };

class Session extends Client {
  /**
   * Emits:
   * - `identity` when the player or their name changes;
   * - `badurl` with the credentials from the page's URL, if they are refused;
   * - `displaced` with the name of this browser's player, when the URL signs this tab in as another;
   * - `signin` when the player must go to the studio's site to sign in;
   * - `shutout` with a sentence, when the player cannot play here at all.
   */
  events = new Emitter();
  identity = new Identity();
  /** The latest `stats`, which may come while no page shows it. @type {{users: number, games: number} | null} */
  stats = null;
  /** Whether a scorekeeper was running at the last login. */
  recorded = false;

  /** These are kept until the server has judged them. @type {Credentials | null} */
  #fromUrl = null;

  constructor() {
    super(location.origin, { login: (attempt) => this.#logIn(attempt) });
  }

  /** @param {Credentials | null} fromUrl signs this tab in as an existing player */
  start(fromUrl) {
    this.#fromUrl = fromUrl;
    this.onPush("stats", (stats) => {
      this.stats = stats;
    });
    this.onPush("player.renamed", ({ name }) => {
      this.identity.update({ name });
      this.events.emit("identity");
    });
    this.on("outage", showOutage);
    // A refused login has a screen of its own.
    this.on("refused", () => showOutage(""));
    const checkIfVisible = () => {
      if (!document.hidden) this.checkConnection();
    };
    document.addEventListener("visibilitychange", checkIfVisible);
    addEventListener("online", checkIfVisible);
    addEventListener("pageshow", ({ persisted }) => {
      if (persisted) checkIfVisible();
    });
    this.connect({ timeout: Infinity }).catch((refusal) => {
      // The page has been told of the server's refusal. One with a cause is a bug of the page's own.
      if (refusal.cause) reportError(refusal.cause);
    });
  }

  /** Resolves once the page is logged in. */
  async ready() {
    const once = new AbortController();
    await new Promise((resolve) => this.whenReady(() => resolve(null), once.signal));
    once.abort();
  }

  /** @param {string} name */
  async rename(name) {
    const reply = await this.requestAtLeastOnce("setname", { name });
    if (reply.result) {
      this.identity.update({ name: reply.name, token: reply.token, introduced: true });
      this.events.emit("identity");
    }
    return reply;
  }

  becomeSecondPlayer() {
    this.identity.becomeSecondPlayer();
    this.reconnect();
  }

  /** @param {(credentials: Credentials) => Promise<Reply>} attempt */
  async #logIn(attempt) {
    this.identity.refresh();
    const fromUrl = this.#fromUrl;
    let reply = NO_WAY_IN;
    let byJwt = false;
    for await (const credentials of this.#credentialsToTry()) {
      reply = await attempt(credentials);
      if (reply.error === "disconnected") return reply;
      this.#fromUrl = null;
      byJwt = "jwt" in credentials;
      if (reply.result) {
        this.#remember(reply, credentials === fromUrl, byJwt);
        return reply;
      }
      if (reply.error === "forbidden" || byJwt) break;
      if (credentials === fromUrl) this.events.emit("badurl", fromUrl);
    }
    // Going back for a JWT that was just refused would never end.
    if (SITE.loginUrl && reply.error !== "forbidden" && !byJwt) this.events.emit("signin");
    else this.events.emit("shutout", reply.message);
    return reply;
  }

  /**
   * A server with new data does not know the token, and may block the name, so each has a fallback.
   * @returns {AsyncGenerator<Credentials>}
   */
  async *#credentialsToTry() {
    const { token, name, signedIn } = this.identity;
    if (this.#fromUrl) yield this.#fromUrl;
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
   * @param {boolean} byUrl
   * @param {boolean} byJwt
   */
  #remember(login, byUrl, byJwt) {
    const { identity } = this;
    const formerName = identity.name;
    const anotherPlayer = identity.uid !== login.uid;
    const displaced = byUrl && !byJwt && anotherPlayer && identity.token !== "";
    if (displaced || byJwt) identity.keepToThisTab();
    identity.update({
      uid: login.uid,
      name: login.name,
      token: login.token,
      introduced: identity.introduced || byUrl || byJwt,
      signedIn: byJwt || (identity.signedIn && !anotherPlayer),
    });
    this.recorded = login.records === true;
    this.events.emit("identity");
    if (displaced) this.events.emit("displaced", formerName);
  }
}

export const session = new Session();
