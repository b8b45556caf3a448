/** Draws any moment of a replay with the game's own client. To go back, it mounts the game again. */
import { fill, find, initial, moveFocus, onClick, syncList } from "../../kit.js";
import { shellTexts } from "../../texts.js";
import { textsOf } from "../catalog.js";
import { mountPlainGame } from "../room/plain-game.js";
import { roomTemplate } from "../templates.js";
import { freezeStorage } from "./frozen-storage.js";
import { ReplayRoom } from "./replay-room.js";
/** @import { Replay } from "../../client/index.js" */
/** @import { GameModule } from "../../contract.js" */

const MOST_LISTED = 50;

export class Stage {
  #screen;
  #area;
  #replay;
  #seat;
  #mount;
  /** @type {ReplayRoom | null} */
  #room = null;
  #mounted = new AbortController();

  /**
   * @param {HTMLElement} screen
   * @param {{replay: Replay, seat: string, mount?: GameModule["mount"]}} view without `mount`, it is the default page
   * @param {AbortSignal} signal
   */
  constructor(screen, { replay, seat, mount }, signal) {
    this.#screen = screen;
    this.#area = find(screen, ".replay-area");
    this.#replay = replay;
    this.#seat = seat;
    this.#mount = mount;
    // This listener comes first, so that a game which saves as it closes finds the storage still frozen.
    signal.addEventListener("abort", () => this.#mounted.abort());
    freezeStorage(signal);
    onClick(find(screen, ".replay-failure"), { plain: () => this.#drawPlainly() });
  }

  /**
   * @param {number} time
   * @param {boolean} aloud whether the viewer is following along, so that the game may animate and announce
   */
  show(time, aloud) {
    const room = this.#room;
    const goesOn = room && time >= room.now;
    // Between two frames only the clocks move.
    if (goesOn && time < room.nextAt) return room.advance(time, aloud);

    // A game may take the focus or scroll for a new screen, which would pull the viewer from the controls.
    const { scrollX, scrollY } = window;
    this.#area.inert = !this.#area.contains(document.activeElement);
    if (goesOn) room.advance(time, aloud);
    else this.#mountAt(time);
    this.#area.inert = false;
    scrollTo(scrollX, scrollY);
    this.#listPlayers();
    // The frame comes after any that the game has asked for, and before the page is painted.
    if (!goesOn || !aloud) requestAnimationFrame(() => finishAnimations(this.#area));
  }

  /** @param {number} time */
  #mountAt(time) {
    const restoreScrolling = noteScrolling(this.#area);
    // A page that grew shorter for a moment would scroll.
    this.#area.style.minHeight = `${this.#area.offsetHeight}px`;
    this.#mounted.abort();
    this.#mounted = new AbortController();
    const element = Object.assign(document.createElement("div"), { className: "stage" });
    this.#area.replaceChildren(textsOf(this.#replay.game).setLanguageOf(element));
    const onError = this.#failureHandler();
    const room = new ReplayRoom(this.#replay, { seat: this.#seat, closed: this.#mounted.signal, onError });
    this.#room = room;
    try {
      if (this.#mount) {
        element.dataset.game = this.#replay.game;
        Promise.resolve(this.#mount(element, room)).catch(onError);
      } else mountPlainGame(element, room, { game: this.#replay.game, requests: {} });
    } catch (error) {
      onError(error);
    }
    room.advance(time, false);
    restoreScrolling();
  }

  /** A client may have changed since the round was played. One mount's first error is enough to report. */
  #failureHandler() {
    const failure = find(this.#screen, ".replay-failure");
    failure.hidden = true;
    return (/** @type {unknown} */ error) => {
      if (failure.hidden) reportError(error);
      failure.hidden = false;
    };
  }

  #drawPlainly() {
    const time = this.#room?.now ?? 0;
    this.#mount = undefined;
    this.#room = null;
    this.show(time, false);
    moveFocus(find(this.#screen, "h1"));
  }

  #listPlayers() {
    const room = /** @type {ReplayRoom} */ (this.#room);
    const panel = fill(find(this.#screen, ".players"), {
      count: room.count.toLocaleString(shellTexts.locale),
    });
    syncList(
      find(panel, "ul"),
      room.state.players.slice(0, MOST_LISTED),
      () => fill(roomTemplate("player"), { hasMenu: false }),
      (row, { uid }) => {
        const name = room.nameOf(uid);
        fill(row, { name, initial: initial(name), badge: room.badges[uid] ?? "" });
        row.dataset.color = String(room.colorOf(uid));
      },
    );
  }
}

/**
 * What a jump has drawn is not news, so it must not pop or slide in.
 * @param {HTMLElement} root
 */
function finishAnimations(root) {
  for (const animation of root.getAnimations({ subtree: true })) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
  }
}

/**
 * Notes how far each box under `root` is scrolled, such as a large board.
 * @param {HTMLElement} root
 * @returns {() => void} scrolls the boxes of the same classes likewise, in what has replaced them
 */
function noteScrolling(root) {
  const places = [...root.querySelectorAll("[class]")]
    .filter(({ scrollLeft, scrollTop }) => scrollLeft || scrollTop)
    .map(({ className, scrollLeft, scrollTop }) => ({ className, scrollLeft, scrollTop }));
  return () => {
    for (const { className, scrollLeft, scrollTop } of places) {
      root.getElementsByClassName(className)[0]?.scrollTo(scrollLeft, scrollTop);
    }
  };
}
