/** One stay in a room: getting in, getting back in after each reconnection, and every way out. */
import { listGames, loadClient } from "../catalog.js";
import { codeForm } from "../home/code-form.js";
import { notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { DISCONNECTED } from "../net/connection.js";
import { session } from "../net/session.js";
import { showLoading, showProblem } from "../screens.js";
import { LiveRoom } from "./live-room.js";
import { askName } from "./name-prompt.js";
import { showRoom } from "./room-screen.js";

/** @type {Record<string, [heading: string, message: string]>} */
const CLOSINGS = {
  master_left: ["The room has closed", "Its host was away for too long."],
  kicked: ["You were removed", "The room's host has removed you from it."],
  left: ["You have left the room", "You left it in another tab or on another device."],
  closed: ["The room has closed", "It was closed by whoever runs this server."],
};

/** Then the page goes home, and `leave` follows once there is a connection. */
const LEAVING_MS = 2000;

let heldSeat = "";

/** The code of the room that the player has just stepped out of without leaving, if any. It is told once. */
export function takeHeldSeat() {
  const code = heldSeat;
  heldSeat = "";
  return code;
}

/**
 * @param {string} code as it stands in the address
 * @param {AbortSignal} signal aborted when the player moves on
 * @param {{invited?: boolean}} handover `invited`: the room is the player's own, so go straight in
 */
export async function visitRoom(code, signal, { invited = false }) {
  const tv = new URLSearchParams(location.search).has("tv");
  // The history entry outlives a reload, and so tells a return from an arrival.
  const returning = history.state?.version === 1;
  let watch = tv || (returning && history.state.watch);

  showLoading("Joining the room");
  await session.ready();
  if (signal.aborted) return;
  if (!tv && !session.identity.introduced) {
    if (!invited && !returning) watch = await askName(signal);
    if (signal.aborted) return;
    session.identity.update({ introduced: true });
    showLoading("Joining the room");
  }
  new Visit({ code, watch, tv, arriving: !invited && !returning }, signal);
}

class Visit {
  #code;
  #watch;
  #tv;
  #arriving;
  #life = new AbortController();
  /** Whether the server may count this connection as in the room. */
  #inside = true;
  /** @type {LiveRoom | null} */
  #room = null;
  /** What arrives while the game's client loads. @type {{type: string, data: any}[]} */
  #early = [];

  /**
   * @param {{code: string, watch: boolean, tv: boolean, arriving: boolean}} plan
   * @param {AbortSignal} pageSignal
   */
  constructor({ code, watch, tv, arriving }, pageSignal) {
    this.#code = code;
    this.#watch = watch;
    this.#tv = tv;
    this.#arriving = arriving;
    const { signal } = this.#life;
    pageSignal.addEventListener("abort", () => this.#end(), { signal });
    session.pushes.on("*", ({ type, data }) => data.gid === this.#code && this.#receive(type, data), signal);
    session.whenReady(() => this.#join(), signal);
  }

  async #join() {
    const reply = await session.insist("join", { gid: this.#code, watch: this.#watch }, this.#life.signal);
    if (reply === DISCONNECTED) return;
    if (reply.result) {
      this.#code = reply.gid;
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
      else showProblem("There is no such room", "Check the code. A room also ends once everyone has been gone a while.", codeForm());
    }
  }

  /**
   * @param {string} type
   * @param {any} data
   */
  #receive(type, data) {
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
    const game = (await listGames()).find((entry) => entry.game === state.game);
    const client = game && (await loadClient(game));
    const closed = this.#life.signal;
    if (closed.aborted) return;
    if (!game || !client) {
      this.#end();
      return void showProblem("The game did not load", "Reload the page to try again.");
    }
    const room = new LiveRoom({ state, properties: joined.properties, tv: this.#tv, closed, leave: () => this.#leave() });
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
  }

  /** @param {string} reason */
  #closed(reason) {
    this.#inside = false;
    this.#end();
    if (reason === "no_show") {
      notice("The other player did not turn up.");
      const searchFor = this.#room?.state.game ?? this.#early[0]?.data.game;
      return go("/", { replace: true, handover: { searchFor } });
    }
    showProblem(...(CLOSINGS[reason] ?? ["The room has closed", ""]));
  }

  async #leave() {
    // A watching screen may belong to a player, whose seat `leave` would give up.
    if (!this.#watch) {
      const left = session.requestOnce("leave", { gid: this.#code }).then(({ result }) => (this.#inside = !result));
      await Promise.race([left, new Promise((resolve) => setTimeout(resolve, LEAVING_MS))]);
    }
    if (!this.#life.signal.aborted) go("/");
  }

  #end() {
    this.#life.abort();
    heldSeat = this.#inside && this.#room && !this.#watch ? this.#code : "";
    if (this.#inside) session.dropOut();
  }
}
