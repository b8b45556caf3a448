/** The page's client. It logs in as the studio's user, or else as the player whom this browser remembers. */
import { Emitter } from "../../client/emitter.js";
import { Client } from "../../client/index.js";
import { subjectOf } from "../../client/jwt.js";
import { shellTexts } from "../../texts.js";
import { t } from "../language.js";
import { showOutage } from "../messages.js";
import { SITE } from "../site.js";
import { forget, recall, remember } from "../storage.js";
import { framer } from "./framer.js";
import { Identity } from "./identity.js";
/** @import { Reply } from "../../contract.js" */

/**
 * The data of a `login`. The protocol calls a device link's code `link`.
 * @typedef {{link?: string, token?: string, jwt?: string, name?: string, language?: string}} Credentials
 */

/**
 * @typedef {object} SignInNeeded
 * @property {"needed" | "unanswered" | "expired" | "refused" | "signedOut"} reason
 * @property {string} [message] the server's own words, translated
 * @property {boolean} [redirect] Whether the page may leave for the login page unasked.
 */

class Session extends Client {
  /**
   * Emits:
   * - `identity` after each login, and when the player's name changes;
   * - `jwtlink` when the JWT in the page's URL has been accepted;
   * - `badurl` with the credentials from the page's URL, if they are refused;
   * - `displaced` with `{former, recovering}`, when the URL signs this tab in as another than the browser's player;
   * - `access` when the page must start over, for `signInNeeded`, for `shutOut` or as another of the site's users.
   */
  events = new Emitter();
  identity = new Identity();
  /** The latest `stats`, which may come while no page shows it. @type {{users: number, games: number} | null} */
  stats = null;
  /** Whether a scorekeeper was running at the last login. */
  recorded = false;
  hasLoggedIn = false;
  /** It is false for an account whose site names it. */
  canRename = true;
  /** Why the page is offline until the player signs in. @type {SignInNeeded | null} */
  signInNeeded = null;
  /** Why the player cannot play here at all. */
  shutOut = "";
  /** After a sign-out nobody is logged in unasked. A frame that is loaded again goes by its site. */
  signedOut = !framer.present && SITE.accounts && recall("sessionStorage", "signedOut") !== null;

  /** These are kept until the server has judged them. @type {Credentials | null} */
  #fromUrl = null;
  /** What the framing site has said unasked or late, which is kept likewise. @type {string | null} */
  #fromFramer = null;
  /** The last JWT that the server accepted. */
  #jwt = "";
  /** Whether the URL that this page was loaded with has signed it in. */
  #signedInByUrl = false;
  /** Whether the player has chosen to be a guest, whoever is signed in to the framing site. */
  #guestByChoice = false;
  /** Carries the uid of an account that has signed out to this browser's other tabs. */
  #signOuts = new BroadcastChannel("rumpus.signout");

  constructor() {
    super(location.origin, { login: (attempt) => this.#logIn(attempt) });
  }

  /** @param {Credentials | null} fromUrl signs this tab in as an existing player */
  start(fromUrl) {
    this.#fromUrl = fromUrl;
    const beforeReload = recall("sessionStorage", "reloading");
    forget("sessionStorage", "reloading");
    this.#signedInByUrl = beforeReload?.signedInByUrl === true;
    this.#guestByChoice = beforeReload?.guestByChoice === true;
    this.onPush("stats", (stats) => {
      this.stats = stats;
    });
    this.onPush("player.renamed", ({ name }) => {
      this.identity.update({ name });
      this.events.emit("identity");
    });
    this.on("outage", () => showOutage(this.outage ? t(this.outage) : ""));
    this.on("refused", (refusal) => {
      // A refused login has a screen of its own.
      showOutage("");
      this.signInNeeded = refusal.need ?? null;
      this.shutOut = refusal.need ? "" : t(refusal);
      this.events.emit("access");
    });
    framer.on("jwt", ({ jwt, awaited }) => this.#followFramer(jwt, awaited));
    // The player has been on the site around the frame, and may have signed out there.
    addEventListener("focus", () => this.#checkWithFramer());
    this.#signOuts.onmessage = ({ data }) => {
      if (data === this.identity.uid) this.#leaveAccount();
    };
    const checkIfVisible = () => {
      if (!document.hidden) this.checkConnection();
    };
    document.addEventListener("visibilitychange", checkIfVisible);
    addEventListener("online", checkIfVisible);
    addEventListener("pageshow", ({ persisted }) => {
      if (persisted) checkIfVisible();
    });
    this.logInAgain();
  }

  /** Logs in on a new socket, and resolves when that has succeeded or failed. */
  async logInAgain() {
    this.reconnect();
    await this.connect({ timeout: Infinity }).catch((refusal) => {
      // The page has been told of the server's refusal. One with a cause is a bug of the page's own.
      if (refusal.cause) reportError(refusal.cause);
    });
  }

  /** Loads the page again as the same player. After any other load, a frame goes by its site's word alone. */
  reloadPage() {
    remember("sessionStorage", "reloading", {
      signedInByUrl: this.#signedInByUrl,
      guestByChoice: this.#guestByChoice,
    });
    location.reload();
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
    this.#guestByChoice = true;
    this.identity.becomeSecondPlayer();
    this.reconnect();
  }

  /**
   * @param {string} jwt from the framing site
   * @returns {Promise<boolean>} whether it was good
   */
  async signInWith(jwt) {
    this.#fromUrl = null;
    this.#fromFramer = jwt;
    await this.logInAgain();
    return this.online && this.identity.signedIn && !this.expired;
  }

  signOut() {
    const { uid, subject } = this.identity;
    this.#signOuts.postMessage(uid);
    this.#leaveAccount();
    framer.signOut(subject);
  }

  playAsGuest() {
    this.#guestByChoice = true;
    this.#setSignedOut(false);
    this.identity.becomeGuest();
    this.logInAgain();
  }

  /**
   * Goes offline, as a closed tab would, so a seat is held for a while.
   * @param {SignInNeeded} need
   */
  requireSignIn(need) {
    this.signInNeeded = need;
    this.events.emit("access");
    this.close();
  }

  #leaveAccount() {
    this.#fromUrl = null;
    this.#fromFramer = null;
    this.#setSignedOut(true);
    this.identity.forgetAccount();
    this.requireSignIn({ reason: "signedOut" });
  }

  /** @param {boolean} signedOut */
  #setSignedOut(signedOut) {
    this.signedOut = signedOut;
    if (signedOut) remember("sessionStorage", "signedOut", {});
    else forget("sessionStorage", "signedOut");
  }

  /** A site may answer only while somebody is signed in, so its silence stops an account too. */
  async #checkWithFramer() {
    const playsForSite = () => framer.present && this.online && this.identity.fromSite;
    if (playsForSite() && (await framer.hasFallenSilent()) && playsForSite()) {
      this.requireSignIn({ reason: "unanswered" });
    }
  }

  /**
   * @param {string} jwt is empty if nobody is signed in to the framing site
   * @param {boolean} awaited is true if whoever asked for it will use it
   */
  #followFramer(jwt, awaited) {
    const { fromSite, signedIn, subject } = this.identity;
    // An anonymous user who signs up keeps their `sub`, so for them any other JWT is news.
    const sameUser = signedIn ? subjectOf(jwt) === subject : fromSite && jwt === this.#jwt;
    const nothingNew = this.online && !this.expired && (!jwt || sameUser);
    if (fromSite && !jwt) this.#leaveAccount();
    else if (!awaited && !nothingNew) this.signInWith(jwt);
  }

  /** @param {(credentials: Credentials) => Promise<Reply>} attempt */
  async #logIn(attempt) {
    // This comes first, or a new guest or a link's player would take the cookie's place unasked.
    if (!this.hasLoggedIn || !this.identity.token) await this.identity.restoreFromCookie();
    this.identity.refresh();
    const fromUrl = this.#fromUrl;
    /** @type {Reply} */
    let reply = { result: false, error: "unauthorized", message: t("Sign in to play here.") };
    /** @type {Reply | null} */
    let refusedJwt = null;
    for await (const credentials of this.#credentialsToTry()) {
      reply = await attempt({ ...credentials, language: shellTexts.language });
      if (reply.error === "disconnected") return reply;
      this.#fromUrl = null;
      if (reply.result) {
        this.#fromFramer = null;
        this.#remember(reply, credentials === fromUrl, credentials);
        return reply;
      }
      if (reply.error === "forbidden") return reply;
      if (credentials.jwt) refusedJwt = reply;
      else if (credentials === fromUrl) this.events.emit("badurl", fromUrl);
    }
    this.#fromFramer = null;
    const mayHelp = SITE.accounts || this.identity.fromSite;
    return mayHelp ? { ...reply, need: this.#whySignIn(refusedJwt) } : reply;
  }

  /** @returns {AsyncGenerator<Credentials>} */
  async *#credentialsToTry() {
    const fromUrl = this.#fromUrl;
    if (fromUrl) yield fromUrl;
    // The framing site's user may have changed since this tab last played.
    const mayAsk = framer.present && !this.#guestByChoice && !this.signedOut;
    const answer = this.#fromFramer ?? (mayAsk ? await framer.ask() : null);
    if (answer) yield { jwt: answer };

    const { token, name, subject, fromSite } = this.identity;
    const refusedJwt = answer || fromUrl?.jwt;
    if (refusedJwt) {
      // The site still names this user, so their token may finish the round that their JWT has not lasted.
      if (subject && subjectOf(refusedJwt) === subject) yield { token };
    } else if (fromSite) {
      // A frame needs its site's word, since the user may have signed out there. A link is that word too.
      if (!framer.present || (this.#signedInByUrl && !framer.hasAnswered)) yield { token };
    } else if (!this.signedOut) {
      // A server with new data does not know the token, and may block the name, so each has a fallback.
      if (token) yield { token };
      if (SITE.guests && name) yield { name };
      if (SITE.guests) yield {};
    }
  }

  /**
   * @param {Reply | null} refusedJwt
   * @returns {SignInNeeded}
   */
  #whySignIn(refusedJwt) {
    // Going back unasked for a JWT that was just refused would never end.
    if (refusedJwt) return { reason: "refused", message: t(refusedJwt) };
    if (this.signedOut) return { reason: "signedOut" };
    if (framer.present && !framer.hasAnswered) return { reason: "unanswered", redirect: true };
    if (!this.identity.fromSite) return { reason: "needed", redirect: true };
    return { reason: framer.present ? "unanswered" : "expired", redirect: true };
  }

  /**
   * @param {Reply} login
   * @param {boolean} byUrl
   * @param {Credentials} credentials
   */
  #remember(login, byUrl, { jwt, token }) {
    const { identity } = this;
    const recovering = byUrl && Boolean(token);
    // A recovery link is for the whole browser, whoever this tab has been.
    const former = recovering ? identity.ofBrowser() : { ...identity };
    const anotherPlayer = identity.uid !== login.uid;
    const displaced = byUrl && !jwt && former.uid !== login.uid && former.token !== "";
    const siteChangedUser = Boolean(jwt) && this.hasLoggedIn && anotherPlayer;
    const startOver = siteChangedUser || this.shutOut !== "";
    if (displaced || jwt) identity.keepToThisTab();
    const formerSubject = anotherPlayer ? "" : identity.subject;
    identity.update({
      uid: login.uid,
      name: login.name,
      token: login.token,
      introduced: identity.introduced || byUrl || Boolean(jwt),
      signedIn: login.signedIn,
      subject: jwt ? subjectOf(jwt) : formerSubject,
    });
    if (recovering && !displaced) identity.share();
    this.#signedInByUrl ||= byUrl;
    if (jwt) {
      this.#jwt = jwt;
      this.#guestByChoice = false;
    }
    this.#setSignedOut(false);
    this.hasLoggedIn = true;
    this.signInNeeded = null;
    this.shutOut = "";
    this.recorded = login.records === true;
    this.canRename = login.canRename;
    // The client notes this itself, but only after the page has heard of the login.
    Object.assign(this, { expired: login.expired });
    if (byUrl && jwt) this.events.emit("jwtlink");
    this.events.emit("identity");
    if (startOver) this.events.emit("access");
    if (displaced) this.events.emit("displaced", { former: former.name, recovering });
  }
}

export const session = new Session();
