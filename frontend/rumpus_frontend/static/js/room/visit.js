/** One stay in a room: getting in, getting back in after each reconnection, and every way out. */
import { listGames, loadClient } from "../catalog.js";
import { codeForm } from "../home/code-form.js";
import { notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { DISCONNECTED } from "../../client/connection.js";
import { session } from "../net/session.js";
import { showLoading, showProblem } from "../screens.js";
import { noteSeat } from "./held-seat.js";
import { LiveRoom } from "./live-room.js";
import { askName } from "./name-prompt.js";
import { showRoom } from "./room-screen.js";

/** @type {Record<string, [heading: string, message: string]>} */
const CLOSINGS = {
  master_left: ["The room has closed", "Its host was away for too long."],
  kicked: ["You were removed", "The room's host has removed you from it."],
  left: ["You have left the room", "You left it in another tab or on another device."],
  closed: ["The room has closed", "Its host, or whoever runs this server, has ended it."],
};

/** Then the page goes home, and `leave` follows once there is a connection. */
const LEAVING_MS = 2000;

/** A `state` that waited longer than this for the game to load would start its clocks late. */
const STALE_MS = 500;

/**
 * @param {string} code as it stands in the address
 * @param {AbortSignal} signal aborted when the player moves on
 * @param {{invited?: boolean, hosting?: boolean, watch?: boolean, withBots?: boolean}} handover `invited`: the room is the player's own, so go
 *   straight in, unless they are `hosting` and everyone will read their name
 */
export async function visitRoom(
  code,
  signal,
  { invited = false, hosting = false, watch = false, withBots = false },
) {
  const query = new URLSearchParams(location.search);
  const tv = query.has("tv");
  // The history entry outlives a reload, and so tells a return from an arrival.
  const returning = history.state?.version === 1;
  watch ||= tv || query.has("watch") || (returning && history.state.watch);

  showLoading("Joining the room");
  await session.ready();
  if (signal.aborted) return;
  if (!tv && !session.identity.introduced) {
    if (hosting || !(invited || returning)) {
      const glimpse = await session.insist("room.peek", { gid: code }, signal);
      if (signal.aborted) return;
      if (glimpse.error === "not_found") return void showNoRoom();
      watch = await askName(signal, { host: hosting, deserted: glimpse.here === 0 });
      if (signal.aborted) return;
    }
    session.identity.update({ introduced: true });
    showLoading("Joining the room");
  }
  new Visit({ code, watch, tv, arriving: !invited && !returning, returning }, signal);
  if (withBots)
    session
      .requestOnce("room.addbot", { gid: code, start: true }, signal)
      .then(({ message }) => message && notice(message));
}

function showNoRoom() {
  showProblem(
    "There is no such room",
    "It may have closed, as a room does once everyone has gone. Or check the code.",
    codeForm(),
  );
}

class Visit {
  #code;
  #watch;
  #tv;
  #arriving;
  #returning;
  #life = new AbortController();
  /** Whether the server may count this connection as in the room. */
  #inside = true;
  /** @type {LiveRoom | null} */
  #room = null;
  /** What arrives while the game's client loads. @type {{type: string, data: any}[]} */
  #early = [];

  /**
   * @param {{code: string, watch: boolean, tv: boolean, arriving: boolean, returning: boolean}} plan
   * @param {AbortSignal} pageSignal
   */
  constructor({ code, watch, tv, arriving, returning }, pageSignal) {
    this.#code = code;
    this.#watch = watch;
    this.#tv = tv;
    this.#arriving = arriving;
    this.#returning = returning;
    const { signal } = this.#life;
    pageSignal.addEventListener("abort", () => this.#end(), { signal });
    session.pushes.on("*", ({ type, data }) => data.gid === this.#code && this.#receive(type, data), signal);
    session.whenReady(() => this.#join(), signal);
  }

  async #join() {
    const reply = await session.insist(
      "join",
      { gid: this.#code, watch: this.#watch, people: true },
      this.#life.signal,
    );
    if (reply === DISCONNECTED) return;
    if (reply.result && this.#room && reply.gid !== this.#code) {
      this.#follow(reply.gid);
    } else if (reply.result) {
      this.#code = reply.gid;
      noteSeat(this.#watch ? "" : reply.gid);
      history.replaceState({ version: 1, watch: this.#watch }, "", roomPath(reply.gid) + location.search);
      this.#receive("join", reply);
    } else if (reply.error === "full" && !this.#watch) {
      notice(`${reply.message} You are watching.`);
      this.#watch = true;
      this.#join();
    } else if (this.#room?.state.watching && !this.#watch) {
      notice(reply.message ?? "");
      this.#watch = true;
      this.#join();
    } else {
      this.#inside = false;
      this.#end();
      if (reply.error === "forbidden") showProblem("You can't join this room", reply.message);
      else if (this.#room || this.#returning)
        showProblem("The room has closed", "It ended while you were away.");
      else showNoRoom();
    }
  }

  /**
   * @param {string} type
   * @param {any} data
   */
  #receive(type, data) {
    if (type === "room.switched") return this.#follow(data.to);
    if (type === "roomclosed") return this.#closed(data.reason);
    if (this.#room) return this.#room.receive(type, data);
    const firstState = type === "state" && !this.#early.some((push) => push.type === "state");
    if (type === "join" || this.#early.length) this.#early.push({ type, data });
    if (firstState && this.#early.length) this.#open(this.#early[0].data, data);
  }

  /**
   * @param {import("../../contract.js").Reply} joined
   * @param {import("../../contract.js").State} state
   */
  async #open(joined, state) {
    const received = performance.now();
    const game = (await listGames()).find((entry) => entry.game === state.game);
    const client = game && (await loadClient(game));
    const closed = this.#life.signal;
    if (closed.aborted) return;
    if (!game || !client) {
      this.#end();
      return void showProblem("The game did not load", "Reload the page to try again.");
    }
    const { properties } = joined;
    const room = new LiveRoom({
      state,
      properties,
      tv: this.#tv,
      hosted: game.hosted,
      closed,
      leave: (next) => this.#leave(next),
    });
    this.#room = room;
    showRoom(room, game, client, {
      elsewhere: Boolean(joined.elsewhere) && this.#arriving && !this.#watch,
      sit: () => {
        this.#watch = false;
        this.#join();
      },
      becomeSecondPlayer: () => {
        this.#inside = false;
        session.becomeSecondPlayer();
        go(roomPath(this.#code));
      },
    });
    for (const { type, data } of this.#early.splice(0)) room.receive(type, data);
    if (performance.now() - received > STALE_MS) this.#join();
    // The name was changed on a device that is not in this room.
    const catchUpWithName = () => {
      const here = room.roster.person(room.me)?.name;
      if (here && here !== session.identity.name) session.rename(session.identity.name);
    };
    session.pushes.on(
      "player.renamed",
      () => setTimeout(() => closed.aborted || catchUpWithName(), STALE_MS),
      closed,
    );
  }

  /** @param {string} gid where the party has gone */
  #follow(gid) {
    this.#inside = false;
    go(roomPath(gid) + location.search, { replace: true, handover: { invited: true, watch: this.#watch } });
  }

  /** @param {string} reason */
  #closed(reason) {
    this.#inside = false;
    this.#end();
    if (reason === "no_show") {
      notice("The other player did not turn up.");
      const searchFor = this.#room?.state.game ?? this.#early[0]?.data.game;
      return go("/", {
        replace: true,
        handover: { searchFor, properties: this.#room?.properties ?? this.#early[0]?.data.properties },
      });
    }
    showProblem(...(CLOSINGS[reason] ?? ["The room has closed", ""]));
  }

  /** @param {object} [next] what the home page is to do */
  async #leave(next) {
    noteSeat("");
    // A watching screen may belong to a player, whose seat `leave` would give up.
    if (!this.#room?.state.watching) {
      const left = session
        .requestOnce("leave", { gid: this.#code })
        .then(({ result }) => (this.#inside = !result));
      await Promise.race([left, new Promise((resolve) => setTimeout(resolve, LEAVING_MS))]);
    }
    if (!this.#life.signal.aborted) go("/", { handover: next });
  }

  #end() {
    this.#life.abort();
    if (this.#inside) session.dropOut();
  }
}
