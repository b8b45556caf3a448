/** Quick play: the search for a stranger, and the panel that shows it. */
import { fill, find, onClick } from "../../kit.js";
import { chime } from "../attention.js";
import { announce, notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { DISCONNECTED } from "../../client/connection.js";
import { session } from "../net/session.js";
import { homeTemplate } from "../templates.js";
import { soloButtons } from "./new-game.js";

const SLOW_MS = 4000;

export class Search {
  #screen;
  /** Aborted when the search under way ends. @type {AbortController | null} */
  #current = null;

  /**
   * @param {HTMLElement} screen
   * @param {AbortSignal} signal aborted when the player leaves the home page
   */
  constructor(screen, signal) {
    this.#screen = screen;
    session.pushes.on("matched", (match) => this.#enter(match.gid), signal);
    session.pushes.on(
      "searchended",
      ({ reason }) => {
        if (reason) notice("The game could not be started. Try again later.");
        this.#end();
      },
      signal,
    );
    signal.addEventListener("abort", () => this.#cancel());
  }

  /**
   * @param {import("../catalog.js").Game} game
   * @param {Partial<import("../../contract.js").GameModule>} client
   * @param {object} properties
   */
  start(game, client, properties) {
    this.#end();
    const { signal } = (this.#current = new AbortController());
    const opener = document.activeElement;
    const panel = fill(homeTemplate("search"), { title: game.title });
    const alone = soloButtons(game, client, properties);
    find(panel, ".solo").append(...alone);
    onClick(panel, { cancel: () => this.#cancel(), second: () => session.becomeSecondPlayer() });
    this.#screen.append(panel);
    find(panel, "[data-do=cancel]").focus({ preventScroll: true });
    announce(`Finding someone for ${game.title}.`);

    const slow = setTimeout(() => {
      if (!alone.length) return;
      fill(panel, { slow: true });
      announce("Nobody yet. You can play alone instead.");
    }, SLOW_MS);
    signal.addEventListener("abort", () => {
      clearTimeout(slow);
      if (panel.contains(document.activeElement) && opener instanceof HTMLElement) opener.focus();
      panel.remove();
    });

    // A seek ends with its socket, so each new socket asks again. It may then find its own dead socket's seek.
    let asked = 0;
    session.whenReady(async () => {
      const first = asked++ === 0;
      const reply = await session.insist("search", { game: game.game, properties }, signal);
      if (reply === DISCONNECTED) return;
      if (reply.result) return void fill(panel, { elsewhere: first && reply.elsewhere });
      notice(reply.message ?? "");
      this.#end();
    }, signal);
  }

  /** @param {string} gid */
  #enter(gid) {
    this.#end();
    if (document.hidden) chime();
    go(roomPath(gid), { handover: { invited: true } });
  }

  #cancel() {
    if (this.#current) session.request("cancelsearch");
    this.#end();
  }

  #end() {
    this.#current?.abort();
    this.#current = null;
  }
}
