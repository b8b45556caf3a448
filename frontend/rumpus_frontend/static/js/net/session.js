/** The page's link to the server, as the player whom this browser remembers. */
import { DISCONNECTED } from "../../client/connection.js";
import { Link } from "../../client/link.js";
import { showOutage } from "../messages.js";
import { SITE } from "../site.js";
import { Identity } from "./identity.js";
import { askFramer, goToSignIn } from "./sign-in.js";
/** @import { Reply } from "../../contract.js" */

/** @typedef {{link: string} | {token: string} | {jwt: string}} WayIn */

/**
 * Also emits `identity` when the player or name changes, `badlink` and `refused`,
 * and `displaced` with the name of this browser's player when a link signs the tab in as another.
 */
class Session extends Link {
  identity = new Identity();
  /** The latest `stats`, which may come while no page shows it. @type {{users: number, games: number} | null} */
  stats = null;
  /** Whether a scorekeeper was running at the last login. */
  recorded = false;

  /** @type {WayIn | null} */
  #link = null;

  /** @param {WayIn | null} link signs this device in as an existing player */
  start(link) {
    this.#link = link;
    this.pushes.on("stats", (stats) => (this.stats = stats));
    this.pushes.on("player.renamed", ({ name }) => {
      this.identity.update({ name });
      this.emit("identity");
    });
    this.on("outage", showOutage);
    const wake = () => document.hidden || this.wake();
    document.addEventListener("visibilitychange", wake);
    addEventListener("online", wake);
    addEventListener("pageshow", ({ persisted }) => persisted && wake());
    this.wake();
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

  async logIn() {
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
      this.stop();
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
    identity.update({
      uid: login.uid,
      name: login.name,
      token: login.token,
      introduced: identity.introduced || linked || byJwt,
      signedIn,
    });
    this.recorded = login.records === true;
    this.emit("identity");
    this.admit(login);
    if (displaced) this.emit("displaced", displaced);
  }
}

export const session = new Session(location.origin, WebSocket);
