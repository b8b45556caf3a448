/** Quick play: the search for a stranger, and the panel that shows it. */
import { Refused } from "../../client/index.js";
import { fill, find, moveFocus, onClick } from "../../kit.js";
import { chime } from "../attention.js";
import { textsOf, titleWithMode } from "../catalog.js";
import { t } from "../language.js";
import { announce, notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { SITE } from "../site.js";
import { homeTemplate } from "../templates.js";
import { soloButtons } from "./new-game.js";

const SLOW_MS = 4000;

export class Search {
  #screen;
  #ask;
  /** Aborted when the search under way ends. @type {AbortController | null} */
  #current = null;
  /** What the search under way is for. @type {{game: string, properties?: object, mode?: string} | null} */
  sought = null;

  /**
   * @param {HTMLElement} screen
   * @param {import("./home.js").Questions} ask
   * @param {AbortSignal} signal aborted when the player leaves the home page
   */
  constructor(screen, ask, signal) {
    this.#screen = screen;
    this.#ask = ask;
    // A challenge leads to a match too, with no search under way.
    session.onPush("matched", (match) => this.#enter(match.gid), signal);
    signal.addEventListener("abort", () => this.#end());
  }

  /**
   * @param {import("../catalog.js").Game} game
   * @param {Partial<import("../../contract.js").GameModule>} client
   * @param {object} properties
   * @param {object} [origin]
   * @param {string} [origin.mode] the name of the one whose button was pressed
   * @param {(reason: string) => void} [origin.onInvalid] is told why these options cannot be searched for
   */
  async start(game, client, properties, { mode, onInvalid = notice } = {}) {
    if (!(await this.#ask.withStrangers())) return;
    this.#end();
    this.#current = new AbortController();
    this.sought = { game: game.game, properties, mode };
    const { signal } = this.#current;
    const opener = document.activeElement;
    const title = titleWithMode(game, mode);
    const panel = fill(homeTemplate("search"), { title, guests: SITE.guests });
    const alone = soloButtons(game, client, this.#ask, properties);
    find(panel, ".solo").append(...alone);
    onClick(panel, { cancel: () => this.#end(), second: () => session.becomeSecondPlayer() });
    this.#screen.append(panel);
    this.#screen.classList.add("has-searched");
    moveFocus(find(panel, "[data-do=cancel]"), { preventScroll: true });
    announce(t("Finding someone for {title}.", { title }));

    const slow = setTimeout(() => {
      if (!alone.length) return;
      fill(panel, { slow: true });
      announce(t("Nobody yet. You can play alone instead."));
    }, SLOW_MS);
    signal.addEventListener("abort", () => {
      clearTimeout(slow);
      if (panel.contains(document.activeElement) && opener instanceof HTMLElement) {
        opener.focus({ preventScroll: true });
      }
      panel.remove();
    });

    // After a reconnection the search may meet its own dead socket's, which is no other device.
    let first = true;
    const onQueued = ({ elsewhere = false }) => {
      fill(panel, { elsewhere: first && elsewhere });
      first = false;
    };
    try {
      await session.findMatch(game.game, properties, { signal, onQueued });
    } catch (refusal) {
      if (!(refusal instanceof Refused)) throw refusal;
      if (signal.aborted) return;
      const endedElsewhere = refusal.error === "stale" && !refusal.cause;
      this.#end();
      const reason = textsOf(game.game).t(refusal);
      if (refusal.error === "invalid") onInvalid(reason);
      else if (!endedElsewhere) notice(reason);
    }
  }

  /** @param {string} gid */
  #enter(gid) {
    this.#end();
    if (document.hidden) chime();
    go(roomPath(gid), { handover: { invited: true } });
  }

  #end() {
    this.#current?.abort();
    this.#current = null;
    this.sought = null;
  }
}
