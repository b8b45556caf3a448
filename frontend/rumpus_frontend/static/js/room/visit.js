/** One stay in a room: what the page shows on the way in, and for every way out. */
import { Refused } from "../../client/index.js";
import { listGames, loadClient, textsOf } from "../catalog.js";
import { codeForm } from "../home/code-form.js";
import { t } from "../language.js";
import { notice } from "../messages.js";
import { go, guardExit, roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { showLoading, showProblem } from "../screens.js";
import { SITE } from "../site.js";
import { showClosing, showForbidden } from "./endings.js";
import { forgetSeat, noteSeat } from "./held-seat.js";
import { dropPreviewLanguage } from "./invitation.js";
import { stepOutQuestion } from "./leaving.js";
import { LiveRoom } from "./live-room.js";
import { askName } from "./name-prompt.js";
import { showRoom } from "./room-screen.js";
import { onWaking } from "./waking.js";
/** @import { Reply, Room } from "../../client/index.js" */

/** After this long the page goes home, and `leave` follows once there is a connection. */
const LEAVING_MS = 2000;

/** A `state` that waited longer than this for the game to load would start its clocks late. */
const STALE_MS = 500;

/** A room that the renaming device is in tells of the new name within this time. */
const RENAMED_MS = 500;

/**
 * @typedef {object} Handover What the last page says about this visit.
 * @property {boolean} [invited] The room is the player's own, so they go straight in.
 * @property {boolean} [hosting] Everyone will read their name, so they are asked for it even so.
 * @property {boolean} [watch]
 * @property {boolean} [withBots] Bots are to fill the table.
 */

/**
 * @param {string} code as it stands in the address
 * @param {AbortSignal} signal aborted when the player moves on
 * @param {Handover} handover
 */
export async function visitRoom(code, signal, handover) {
  const { invited = false, hosting = false, withBots = false } = handover;
  dropPreviewLanguage();
  const query = new URLSearchParams(location.search);
  const tv = query.has("tv");
  // The history entry outlives a reload, and so tells a return from an arrival.
  const returning = history.state?.version === 1;
  const arriving = !invited && !returning;
  let watch = tv || (handover.watch ?? (returning ? Boolean(history.state.watch) : query.has("watch")));

  showLoading(t("Joining the room"));
  await session.ready();
  if (signal.aborted) return;
  if (!tv && !session.identity.introduced && session.canRename && (hosting || arriving)) {
    const glimpse = await session.requestUntilServed("room.peek", { gid: code }, signal);
    if (signal.aborted) return;
    if (glimpse.error === "not_found") {
      showNoRoom();
      return;
    }
    // Someone who is coming back to their seat may have a clock running.
    if (hosting || glimpse.seat !== "held") {
      watch = await askName(signal, { host: hosting, deserted: glimpse.here === 0 && !glimpse.slow });
      if (signal.aborted) return;
      session.identity.update({ introduced: true });
      showLoading(t("Joining the room"));
    }
  }
  await new Visit({ code, watch, tv, arriving, returning, withBots }, signal).join();
}

function showNoRoom() {
  showProblem(
    t("There is no such room"),
    t("It may have closed, as a room does once everyone has gone. Or check the code."),
    codeForm(),
  );
}

/**
 * `watch` is true of one who means to watch, and not of one who found no seat, who asks again after a reload.
 * @typedef {{code: string, watch: boolean, tv: boolean, arriving: boolean, returning: boolean, withBots: boolean}} Plan
 */

class Visit {
  #plan;
  #signal;
  #leaving = false;
  /** Whether the latest `join` was a spectator's. */
  #askedToWatch = false;

  /**
   * @param {Plan} plan
   * @param {AbortSignal} signal aborted when the player moves on
   */
  constructor(plan, signal) {
    this.#plan = plan;
    this.#signal = signal;
  }

  /** @param {string} [seatRefusal] why the last `join` found no seat, so that this one is a spectator's */
  async join(seatRefusal = "") {
    const watch = this.#plan.watch || Boolean(seatRefusal);
    this.#askedToWatch = watch;
    try {
      await session.join(this.#plan.code, {
        watch,
        waiting: !this.#plan.tv,
        signal: this.#signal,
        setup: (room, joinReply) => this.#open(room, joinReply, seatRefusal),
      });
    } catch (error) {
      if (this.#signal.aborted) return;
      if (error instanceof Refused) {
        this.#onRefused(error);
      } else {
        reportError(error);
        showProblem(t("The game did not load"), t("Reload the page to try again."));
      }
    }
  }

  /**
   * @param {Room} room
   * @param {Reply} joinReply
   * @param {string} seatRefusal
   */
  async #open(room, joinReply, seatRefusal) {
    const received = performance.now();
    const { tv, arriving, watch, withBots } = this.#plan;
    if (room.gid !== this.#plan.code) forgetSeat(this.#plan.code);
    Object.assign(this.#plan, { code: room.gid, returning: true, withBots: false });
    this.#rememberPlace(room);
    const game = (await listGames()).find((entry) => entry.game === room.state.game);
    const client = game && (await loadClient(game));
    if (room.closed.aborted) return;
    if (!game || !client) throw new Error(`The client of ${room.state.game} did not load.`);

    /** @type {LiveRoom} */
    const live = new LiveRoom(room, { tv, game, leave: (next) => this.#leave(room, live, next) });
    showRoom(live, game, client, {
      elsewhere: joinReply.elsewhere && arriving && !watch && SITE.guests,
      seatRefusal,
      sit: () => this.#sit(room),
      becomeSecondPlayer: () => {
        session.becomeSecondPlayer();
        go(roomPath(room.gid));
      },
    });
    guardExit((path) => stepOutQuestion(live, path));
    this.#followRole(room, live);
    this.#watchForEnd(room, live, client);
    followRenames(live);
    // What was pushed to a frozen page is read late, and would set its clocks wrong.
    onWaking(() => refresh(room), room.closed);
    if (performance.now() - received > STALE_MS) refresh(room);
    if (withBots) live.requestAnyRound("room.addbot", { start: true });
  }

  /**
   * Notes where the player is, for a reload and for the home page.
   * @param {Room} room
   */
  #rememberPlace(room) {
    const { code, watch } = this.#plan;
    // The server lists a slow room among the player's games, and staying away from it costs nothing.
    if (room.state.$room.slow) forgetSeat(code);
    else if (!room.state.watching) noteSeat(code);
    history.replaceState({ version: 1, watch }, "", roomPath(code) + location.search);
  }

  /**
   * The host can seat a spectator or unseat a player, and a reload must not undo that. A game can change its pace.
   * @param {Room} room
   * @param {LiveRoom} live
   */
  #followRole(room, live) {
    let was = { watching: room.state.watching, slow: live.slow };
    room.on("state", ({ watching }) => {
      if (watching === was.watching && live.slow === was.slow) return;
      if (watching !== was.watching) this.#plan.watch = watching;
      was = { watching, slow: live.slow };
      this.#rememberPlace(room);
      guardExit((path) => stepOutQuestion(live, path));
    });
  }

  /** @param {Room} room */
  async #sit(room) {
    const reply = await room.rejoin({ watch: false });
    if (!reply.result && !room.closed.aborted) notice(textsOf(room.state.game).t(reply));
  }

  /**
   * @param {Room} room
   * @param {LiveRoom} live
   * @param {Partial<import("../../contract.js").GameModule>} client
   */
  #watchForEnd(room, live, client) {
    let nextGid = "";
    room.on("room.switched", ({ to }) => {
      nextGid = to;
    });
    room.on("roomclosed", ({ reason, banned, refusal }) => {
      if (this.#signal.aborted || this.#leaving) return;
      if (refusal) {
        this.#askedToWatch = room.state.watching;
        this.#onRefused(refusal);
      } else if (nextGid) {
        forgetSeat(room.gid);
        const handover = { invited: true, watch: this.#plan.watch && !live.inLine && !live.inCharge };
        go(roomPath(nextGid) + location.search, { replace: true, handover });
      } else if (reason === "expired") {
        session.requireSignIn({ reason: "expired", redirect: true });
      } else if (reason === "no_show") {
        notice(t("The other player did not turn up."));
        go("/", { replace: true, handover: { searchFor: room.state.game, properties: room.properties } });
      } else {
        showClosing({ reason, banned }, () => farewellOf(client, live));
      }
    });
  }

  /** @param {Reply | Refused} refusal of the first `join`, or of one after a reconnection */
  #onRefused(refusal) {
    const { error } = refusal;
    const message = t(refusal);
    if (error === "full" && !this.#askedToWatch) {
      this.join(message);
    } else if (error === "full") {
      showProblem(t("This room is full"), message);
    } else if (error === "unauthorized") {
      session.requireSignIn({ reason: "expired", redirect: session.expired });
    } else if (error === "forbidden") {
      const joinAgain = () => go(location.pathname + location.search, { handover: { invited: true } });
      showForbidden(this.#plan.code, message, joinAgain, this.#signal);
    } else if (this.#plan.returning) {
      showProblem(t("The room has closed"), t("It ended while you were away."));
    } else {
      showNoRoom();
    }
  }

  /**
   * @param {Room} room
   * @param {LiveRoom} live
   * @param {object} [next] what the home page is to do
   */
  async #leave(room, live, next) {
    this.#leaving = true;
    // A watching screen may belong to a player, whose seat `leave` would give up.
    if (!room.state.watching || live.inLine || live.inCharge) {
      forgetSeat(room.gid);
      await Promise.race([room.leave(), new Promise((resolve) => setTimeout(resolve, LEAVING_MS))]);
    }
    if (!this.#signal.aborted) go("/", { handover: next });
  }
}

/**
 * The game's last words, in the game's language.
 * @param {Partial<import("../../contract.js").GameModule>} client
 * @param {LiveRoom} room
 */
function farewellOf(client, room) {
  const words = client.farewell?.(room);
  if (!words) return null;
  // The game's element may have a `lang` of its own.
  const frame = textsOf(room.state.game).setLanguageOf(document.createElement("div"));
  frame.append(words);
  return frame;
}

/**
 * Has the whole room sent again, for a page that has fallen behind. It first hears what is still on its way,
 * since a blind `join` would walk back in after a removal, or take back a seat that the host has taken away.
 * @param {Room} room
 */
async function refresh(room) {
  const { result } = await session.request("room.peek", { gid: room.gid });
  if (result) room.rejoin();
}

/**
 * Tells the room of a name that was changed on a device that is not in it.
 * @param {LiveRoom} room
 */
function followRenames(room) {
  const catchUp = () => {
    const nameHere = room.roster.person(room.me)?.name;
    const { name } = session.identity;
    if (!room.closed.aborted && session.canRename && nameHere && nameHere !== name) session.rename(name);
  };
  session.onPush("player.renamed", () => setTimeout(catchUp, RENAMED_MS), room.closed);
}
