/** The `room` that a game is given: the client's room, and what the page adds. contract.d.ts describes its public part. */
import { setTurn } from "../attention.js";
import { textsOf } from "../catalog.js";
import { announce, notice } from "../messages.js";
import { session } from "../net/session.js";
import { countdown } from "./countdown.js";
import { GameRoom } from "./game-room.js";
import { invitation, openDeviceLink } from "./invitation.js";
import { confirmLeaving } from "./leaving.js";
import { Ratings } from "./ratings.js";
import { StallDetector } from "./stall.js";
/** @import { Room as ClientRoom } from "../../client/index.js" */
/** @import { Person, Room } from "../../contract.js" */

const SIGNAL_MS = 1000 / 15;
const MERGE_MS = 250;
/** With more players than this, any game is shown as a crowd. */
const LARGEST_TABLE = 100;

/** @implements {Room<{}>} */
export class LiveRoom extends GameRoom {
  replay = false;
  me = session.identity.uid;
  announce = announce;
  notice = notice;

  #room;
  #moves;
  /** @type {{value: unknown} | null} */
  #nextSignal = null;
  #signalling = false;
  #stallDetector = new StallDetector(this);
  #changeTimer = 0;

  /**
   * @param {ClientRoom} room
   * @param {{tv: boolean, game: import("../catalog.js").Game, leave: (next?: object) => void}} visit
   */
  constructor(room, { tv, game, leave }) {
    super(room);
    this.#room = room;
    this.#moves = Object.keys(game.requests);
    this.gid = room.gid;
    this.tv = tv;
    this.hosted = game.hosted;
    this.seats = game.seats;
    this.leave = () => confirmLeaving(this, () => leave());
    this.findOpponent = () =>
      confirmLeaving(this, () => leave({ searchFor: room.state.game, properties: room.properties }));
    this.ratings = new Ratings(room, () => this.events.emit("ratings"));
    let latestPush = "";
    room.on("*", (push) => {
      latestPush = push.type;
      this.#stallDetector.notePush();
      this.emitPush(push);
    });
    room.on("change", () => {
      // A crowd arrives by the hundred, and drawing the page for each would freeze it.
      if (this.isCrowd && latestPush !== "state") {
        this.#changeTimer ||= setTimeout(this.#emitChange, MERGE_MS);
      } else this.#emitChange();
    });
    room.closed.addEventListener("abort", () => setTurn(false));
  }

  #emitChange = () => {
    clearTimeout(this.#changeTimer);
    this.#changeTimer = 0;
    this.events.emit("change", this.state);
  };

  /** Whether there may be too many players to name, or to tell of one by one. */
  get isCrowd() {
    return this.state.$room.count !== undefined || this.count > LARGEST_TABLE;
  }

  /** In a game that is made for a crowd, only the owner and the spectators are told who else is there. */
  get seesEveryone() {
    const { owner, watching, $room } = this.state;
    return $room.count === undefined || watching || owner === this.me;
  }

  /** Whether this player has a seat that stays theirs when they go. */
  get keepsSeat() {
    return this.slow && !this.state.watching;
  }

  /** How many players a round could begin with, as far as this page knows. In a live room they must be connected. */
  get countHere() {
    return this.seesEveryone && !this.slow
      ? this.state.players.filter(({ connected }) => connected).length
      : this.count;
  }

  /** @type {Room["on"]} */
  on = (type, handler) => {
    this.events.on(type, handler, this.closed);
  };

  /** @type {Room["can"]} */
  can = (action) => {
    // `actions` is as old as the last `state`, and players may have dropped out since.
    return this.#room.can(action) && (action !== "start" || this.countHere >= this.seats.min);
  };

  /** @type {Room["request"]} */
  request = async (type, data, { quiet = false } = {}) => {
    const reply = await this.#room.request(type, data);
    if (reply.message && !reply.result && !quiet && !this.closed.aborted) {
      notice(textsOf(this.state.game).t(reply));
    }
    // No push of a game has a dot in its name.
    if (reply.result && this.#moves.includes(type)) this.events.emit("page.moved");
    return reply;
  };

  /**
   * Sends one of the room's own requests, which hold in whatever round they arrive.
   * @type {Room["request"]}
   */
  requestAnyRound = (type, data, settings) => this.request(type, { ...data, round: undefined }, settings);

  /** @type {Room["signal"]} */
  signal = async (value) => {
    this.#nextSignal = { value };
    if (this.#signalling) return;
    this.#signalling = true;
    // One at a time, so that a move never waits behind a queue of cursors.
    while (this.#nextSignal && !this.closed.aborted) {
      const sent = session.request("signal", { gid: this.gid, ...this.#nextSignal });
      this.#nextSignal = null;
      await Promise.all([sent, new Promise((resolve) => setTimeout(resolve, SIGNAL_MS))]);
    }
    this.#signalling = false;
  };

  /** @type {Room["ratingOf"]} */
  ratingOf = (uid) => this.ratings.textOf(uid);

  /** @type {Room["setTurn"]} */
  setTurn = (mine) => setTurn(mine && !this.closed.aborted && !this.state.watching);

  /** @type {Room["countdown"]} */
  countdown = (show) => countdown(this, this.#stallDetector, show);

  /** Whether this page speaks for the room's owner. */
  get inCharge() {
    const { owner, watching, $room } = this.state;
    return owner === this.me && !this.tv && (!watching || Boolean($room.ownerWatches));
  }

  /** Whether this page may say who plays. In a rated room the seats are booked. */
  get choosesPlayers() {
    return this.inCharge && !this.state.$room.rated;
  }

  /** No player may be removed then, and the room may not be closed or moved, since that would wipe out a loss. */
  get inRatedRound() {
    const { rated = false, underWay, broken } = this.state.$room;
    return rated && underWay && !broken;
  }

  /** The uids of the people who would want a seat in another game. */
  get party() {
    const { owner, players, $room } = this.state;
    const seated = new Set(players.map(({ uid }) => uid));
    const inParty = (/** @type {Person} */ { uid, bot, wantsSeat }) =>
      !bot && (uid === owner || wantsSeat || seated.has(uid));
    return $room.people.filter(inParty).map(({ uid }) => uid);
  }

  /** Whether this page watches only for want of a seat. */
  get inLine() {
    const { watching, matched } = this.state;
    return watching && !matched && !this.tv && Boolean(this.roster.person(this.me)?.wantsSeat);
  }

  invitation = () => invitation(this);

  linkDevice = () => openDeviceLink(this);
}
