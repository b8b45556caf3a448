/** The `room` that a game is given in a replay. It is fed from the frames, only forwards, and can send nothing. */
import { stateAfter } from "../../client/state.js";
import { announce, notice } from "../messages.js";
import { GameRoom } from "../room/game-room.js";
/** @import { Replay } from "../../client/index.js" */
/** @import { Room } from "../../contract.js" */
/** @import { Frame } from "./timeline.js" */

/** @implements {Room<{}>} */
export class ReplayRoom extends GameRoom {
  replay = true;
  gid = "";
  tv = false;
  /** The seconds from the round's start to what is shown. */
  now;

  #source;
  #frames;
  #onError;
  /** The index of the next frame to feed. */
  #next = 0;
  /** Whether what the game is hearing is news to the viewer, and so may be announced. */
  #aloud = false;
  /** Each running countdown's way to catch up with `now`. @type {Set<() => void>} */
  #countdowns = new Set();

  /**
   * @param {Replay} replay
   * @param {{seat: string, closed: AbortSignal, onError: (error: unknown) => void}} viewing
   */
  constructor({ game, properties, frames }, { seat, closed, onError }) {
    // A game may change what it is given, and the frames must serve the next mount too.
    const source = { ...structuredClone({ state: frames[0].data, properties }), closed };
    super(source);
    this.#source = source;
    this.#onError = onError;
    this.me = seat;
    this.now = frames[0].at;
    this.#frames = [{ at: this.now, type: "join", data: { result: true, game, properties } }, ...frames];
  }

  /** The time of the next frame. */
  get nextAt() {
    return this.#frames[this.#next]?.at ?? Infinity;
  }

  /**
   * Feeds the game all that was sent up to that time.
   * @param {number} time
   * @param {boolean} aloud is false for a jump, of which only the outcome is seen
   */
  advance(time, aloud) {
    const frames = this.#frames;
    let changeOwed = false;
    while (frames[this.#next]?.at <= time) {
      const frame = frames[this.#next++];
      const following = frames[this.#next];
      const opens = frame === frames[1];
      // Drawing each of thousands of states would make a jump slow. So it leaves out those that are replaced
      // at once, and has a `change` only for each new screen and at its end.
      if (!aloud && !opens && following?.at <= time && replaces(following, frame)) continue;
      this.#setNow(frame.at);
      this.#aloud = aloud;
      const before = this.state;
      changeOwed = this.#feed(frame) || changeOwed;
      if (changeOwed && (aloud || opens || this.state.screen !== before.screen)) {
        this.events.emit("change", this.state);
        changeOwed = false;
      }
      this.#aloud = false;
    }
    if (changeOwed) this.events.emit("change", this.state);
    this.#setNow(time);
  }

  /**
   * @param {Frame} frame
   * @returns {boolean} whether `state` has changed
   */
  #feed(frame) {
    const { type, data } = structuredClone(frame);
    if (type === "join") this.#source.properties = data.properties;
    const changedState = stateAfter(this.state, type, data);
    if (changedState) this.#source.state = changedState;
    this.emitPush({ type, data });
    return changedState !== null;
  }

  /** @param {number} time */
  #setNow(time) {
    this.now = time;
    for (const tick of [...this.#countdowns]) this.#guard(tick);
  }

  /** @param {() => void} call into the game's code */
  #guard(call) {
    try {
      call();
    } catch (error) {
      this.#onError(error);
    }
  }

  /** @type {Room["on"]} */
  on = (type, handler) => {
    this.events.on(type, (data) => this.#guard(() => handler(data)), this.closed);
  };

  /** @type {Room["countdown"]} */
  countdown = (show) => {
    let endsAt = 0;
    let shown = 0;
    const tick = () => {
      // Whole milliseconds keep a rounding error from adding a second.
      const left = Math.max(0, Math.ceil(Math.round((endsAt - this.now) * 1000) / 1000));
      if (left === shown) return;
      shown = left;
      show(left);
    };
    return (seconds) => {
      if (seconds === null) {
        this.#countdowns.delete(tick);
        return show(null);
      }
      endsAt = this.now + seconds;
      shown = Math.ceil(seconds);
      this.#countdowns.add(tick);
      show(shown);
    };
  };

  /** @type {Room["announce"]} */
  announce = (text) => {
    if (this.#aloud) announce(text);
  };

  /** @type {Room["notice"]} */
  notice = (text) => {
    if (this.#aloud) notice(text);
  };

  /**
   * Games decide by it what to draw, such as a player's hand, so it answers as it did. Nobody is offered a rematch.
   * @type {Room["can"]}
   */
  can = (action) => action !== "restart" && this.state.actions.includes(action);

  /** With no `message`, the game has nothing to show for it. @type {Room["request"]} */
  request = async () => ({ result: false, error: "replay" });
  ratingOf = () => "";
  invitation = () => document.createElement("div");
  signal = () => {};
  setTurn = () => {};
  linkDevice = () => {};
  leave = () => {};
  findOpponent = () => {};
}

/**
 * Whether the later frame leaves nothing of the earlier one.
 * @param {Frame} later
 * @param {Frame} earlier
 */
function replaces(later, earlier) {
  return later.type === "state" && earlier.type === "state" && later.data.screen === earlier.data.screen;
}
