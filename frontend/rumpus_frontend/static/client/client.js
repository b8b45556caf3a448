/** One player, in a page or in Node. index.d.ts describes it. */
import { Connection } from "./connection.js";
import { fetchJson } from "./http.js";
import { jwtLogin } from "./jwt-login.js";
import { LoggedInConnection, RESEND_MS } from "./logged-in-connection.js";
import { accepted, DISCONNECTED, JOIN_CANCELLED, Refused } from "./refusals.js";
import { Room } from "./room.js";
import { RoomRequests } from "./room-requests.js";
import { Seeker } from "./seeker.js";
import { sleep } from "./waiting.js";
/** @import * as Public from "./index.js" */

/** The requests under way have this long to be answered, before the socket is replaced to get out of a room. */
const LAST_REQUESTS_MS = 1000;
const POLL_MS = 10;

/** @implements {Public.Client} */
export class Client {
  uid = "";
  name = "";
  token = "";
  expired = false;

  #origin;
  #connection;
  #server;
  #roomRequests;
  #seeker;
  /** The room that the client is in, or is joining. @type {Room | null} */
  #room = null;
  /** The room that the client stays in if a `join` comes to nothing. @type {Room | null} */
  #fallback = null;
  /** This counts the calls of `create` and `join`, so that a slow `create` can tell that it was overtaken. */
  #roomCalls = 0;

  /**
   * @param {string | URL} url
   * @param {Public.ClientOptions} [options]
   */
  constructor(url, options = {}) {
    const Socket = options.WebSocket ?? globalThis.WebSocket;
    if (!Socket) throw new Error("There is no WebSocket here: use Node 22, or pass the `WebSocket` option.");
    this.token = options.token ?? "";
    this.#origin = new URL(url).origin.replace(/^ws/, "http");
    this.#connection = new Connection(this.#origin, Socket);
    this.#server = new LoggedInConnection(this.#connection, options.login ?? this.#usualLogin(options));
    this.#server.on("ready", ({ uid, name, token, expired }) =>
      Object.assign(this, { uid, name, token, expired }),
    );
    if (options.jwt && !options.login) {
      this.#server.on("unauthorized", () => this.#askForFreshJwt());
      this.#server.pushes.on("roomclosed", ({ reason }) => reason === "expired" && this.#askForFreshJwt());
    }
    this.#roomRequests = new RoomRequests(this.#server);
    this.#seeker = new Seeker(this.#server);
  }

  /**
   * @param {Public.ClientOptions} options
   * @returns {Public.Login}
   */
  #usualLogin({ jwt, name }) {
    // Before its first login, a client that was given a token may be a reloaded page with a seat to go back to.
    if (jwt) return jwtLogin(jwt, () => (this.#seat || !this.uid ? this.token : ""));
    return (attempt) => attempt(this.token ? { token: this.token } : { name });
  }

  /** The room in which the player is seated, if any. */
  get #seat() {
    const seated = (/** @type {Room | null} */ room) =>
      room?.entered && !room.closed.aborted && !room.state.watching;
    return [this.#room, this.#fallback].find(seated);
  }

  /** Once the round is over, a new login either renews the sign-in or ends in `refused`. */
  async #askForFreshJwt() {
    const { socketNumber } = this.#server;
    // The refusal must first reach its caller, and close the room if it was of a `join`.
    await sleep(0);
    const finished = this.expired && !this.#seat?.state.$room.underWay;
    if (finished && this.#server.socketNumber === socketNumber) this.reconnect();
  }

  get online() {
    return this.#server.online;
  }

  get outage() {
    return this.#server.outage;
  }

  async connect({ timeout = RESEND_MS } = {}) {
    this.#server.start();
    const done = new AbortController();
    const timer = timeout === Infinity ? undefined : setTimeout(() => this.close(), timeout);
    /** @type {Public.Reply} */
    const outcome = await new Promise((resolve) => {
      this.#server.on("stop", resolve, done.signal);
      this.#server.whenReady(() => resolve({ result: true }), done.signal);
    });
    clearTimeout(timer);
    done.abort();
    accepted(outcome);
    return this;
  }

  close() {
    this.#server.stop();
  }

  checkConnection() {
    this.#connection.check();
  }

  reconnect() {
    this.#connection.reconnect();
  }

  /** @type {Public.Client["on"]} */
  on(type, handler, signal) {
    return this.#server.on(type, handler, signal);
  }

  /**
   * @param {string} type
   * @param {(data: any) => void} handler
   * @param {AbortSignal} [signal]
   */
  onPush(type, handler, signal) {
    return this.#server.pushes.on(type, handler, signal);
  }

  /** @type {Public.Client["whenReady"]} */
  whenReady(task, signal) {
    this.#server.whenReady(task, signal);
  }

  /**
   * @param {string} type
   * @param {object} [data]
   */
  request(type, data) {
    return this.#server.request(type, data);
  }

  /** @type {Public.Client["requestAtLeastOnce"]} */
  requestAtLeastOnce(type, data) {
    return this.#server.requestAtLeastOnce(type, data);
  }

  /** @type {Public.Client["requestUntilServed"]} */
  requestUntilServed(type, data, signal) {
    return this.#server.requestUntilServed(type, data, signal);
  }

  /** @type {Public.Client["create"]} */
  create = async (game, properties = {}) => {
    const call = ++this.#roomCalls;
    const { stopped } = this.#server;
    const { gid } = accepted(await this.requestAtLeastOnce("newgame", { game, properties }));
    if (stopped.aborted) throw new Refused(DISCONNECTED);
    if (call !== this.#roomCalls) throw new Refused(JOIN_CANCELLED);
    return this.join(gid);
  };

  /** @type {Public.Client["findMatch"]} */
  findMatch = async (game, properties = {}, settings = {}) => {
    return accepted(await this.#seeker.search({ game, properties }, settings)).gid;
  };

  /** @type {Public.Client["search"]} */
  search = async (game, properties = {}, signal) => {
    return this.join(await this.findMatch(game, properties, { signal }));
  };

  /** @type {Public.Client["join"]} */
  join = async (gid, settings = {}) => {
    if (this.#server.stopped.aborted) throw new Refused(DISCONNECTED);
    if (settings.signal?.aborted) throw new Refused(JOIN_CANCELLED);
    this.#roomCalls++;
    const previous = this.#room;
    const room = new Room(this.#server, this.#roomRequests, gid, settings);
    this.#room = room;
    if (previous?.entered) this.#fallback = previous;
    this.#fallback?.pause();
    room.closed.addEventListener("abort", () => this.#onClosed(room));
    const entered = room.enter(() => {
      if (this.#fallback !== room) this.#fallback?.end("left");
    });
    if (previous !== this.#fallback) previous?.end("left");
    return /** @type {Promise<any>} */ (entered);
  };

  /** @type {Public.Client["fetchReplay"]} */
  fetchReplay = (id, { seat, link, signal } = {}) => {
    const query = seat ? `?${new URLSearchParams({ seat })}` : "";
    const headers = link ? { "Replay-Link": encodeURIComponent(link) } : undefined;
    return this.#fetch(`/api/replays/${encodeURIComponent(id)}${query}`, { headers, signal });
  };

  /** @type {Public.Client["fetchRoundSoFar"]} */
  fetchRoundSoFar = (gid, { signal } = {}) => {
    return this.#fetch(`/api/rooms/${encodeURIComponent(gid)}/replay`, { signal });
  };

  /** @type {Public.Client["shareReplay"]} */
  shareReplay = (id) => this.#fetch(`/api/replays/${encodeURIComponent(id)}/link`, { method: "POST" });

  /** @type {Public.Client["unshareReplay"]} */
  unshareReplay = (id) => this.#fetch(`/api/replays/${encodeURIComponent(id)}/link`, { method: "DELETE" });

  /**
   * Calls a route as this player, or as nobody if the client has no token yet.
   * @param {string} path
   * @param {{method?: string, headers?: Record<string, string>, signal?: AbortSignal}} request
   */
  #fetch(path, request) {
    const headers = { ...request.headers };
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    return fetchJson(new URL(path, this.#origin), { ...request, headers });
  }

  /** @param {Room} room */
  #onClosed(room) {
    if (this.#room !== room) return;
    if (this.#fallback && !this.#fallback.closed.aborted) {
      this.#room = this.#fallback;
      this.#fallback.resume();
    } else {
      this.#dropOutOf(room);
    }
  }

  /**
   * The server may still count this socket in a room that the client no longer follows. No request takes a
   * socket out and keeps its player's seat, so the socket is replaced.
   * @param {Room} room
   */
  async #dropOutOf(room) {
    const { socketNumber } = this.#server;
    const deadline = Date.now() + LAST_REQUESTS_MS;
    let roomIsSettled = false;
    this.#roomRequests.settled().then(() => {
      roomIsSettled = true;
    });
    do {
      // The first wait lets the caller make its next request, whose reply would be lost with the socket.
      await sleep(POLL_MS);
      if (this.#room !== room || this.#server.socketNumber !== socketNumber) return;
    } while ((!roomIsSettled || this.#connection.awaitsReply) && Date.now() < deadline);
    if (this.#roomRequests.joinedGid || (!roomIsSettled && this.online)) this.reconnect();
  }
}
