/** Runs a client's search for strangers. There is one at a time, as the server keeps one seek for a player. */
import { isTemporary } from "./logged-in-connection.js";
import { DISCONNECTED, NOT_STARTED, SEARCH_ENDED } from "./refusals.js";
import { backoff, onAbort, sleep } from "./waiting.js";
/** @import { LoggedInConnection } from "./logged-in-connection.js" */
/** @import { Reply, SearchSettings } from "./index.js" */

/**
 * @typedef {object} Search
 * @property {AbortController} done
 * @property {(outcome: Reply) => void} resolve
 * @property {boolean} sent Whether the present socket has asked for it.
 */

export class Seeker {
  #server;
  /** @type {Search | null} */
  #search = null;
  /** Resolves once the last search that was given up has gone from the server. */
  #cancelled = Promise.resolve();

  /** @param {LoggedInConnection} server */
  constructor(server) {
    this.#server = server;
    // Until a search has been sent, such a push is about the one before it.
    server.pushes.on("matched", ({ gid }) => {
      if (this.#search?.sent) this.#finish({ result: true, gid });
    });
    server.pushes.on("searchended", ({ reason }) => {
      if (!this.#search?.sent) return;
      this.#finish(reason ? { ...NOT_STARTED, cause: reason } : SEARCH_ENDED);
    });
    server.on("close", () => {
      if (this.#search) this.#search.sent = false;
    });
  }

  /**
   * @param {{game: string, properties: object}} wish
   * @param {SearchSettings} settings
   * @returns {Promise<Reply>} with the `gid` of the match
   */
  async search(wish, { signal, onQueued }) {
    const { stopped } = this.#server;
    if (stopped.aborted) return DISCONNECTED;
    if (signal?.aborted) return SEARCH_ENDED;
    this.#giveUp();
    return new Promise((resolve) => {
      const search = { done: new AbortController(), resolve, sent: false };
      this.#search = search;
      onAbort(signal, () => this.#giveUp(), search.done.signal);
      onAbort(stopped, () => this.#finish(DISCONNECTED), search.done.signal);
      // A seek ends with its socket, so each new socket asks again.
      this.#server.whenReady(() => this.#ask(search, wish, onQueued), search.done.signal);
    });
  }

  /**
   * @param {Search} search
   * @param {object} wish
   * @param {SearchSettings["onQueued"]} onQueued
   */
  async #ask(search, wish, onQueued) {
    const { socketNumber } = this.#server;
    await this.#cancelled;
    if (this.#server.socketNumber !== socketNumber) return;
    const send = () => {
      search.sent = this.#server.online;
      return this.#server.request("search", wish);
    };
    const reply = await this.#server.retryOnThisSocket(send, search.done.signal);
    if (reply === DISCONNECTED || search !== this.#search) return;
    if (reply.result) onQueued?.({ elsewhere: reply.elsewhere });
    else this.#finish(reply);
  }

  #giveUp() {
    if (this.#search?.sent) this.#cancelled = this.#cancel();
    this.#finish(SEARCH_ENDED);
  }

  async #cancel() {
    const { socketNumber } = this.#server;
    for (let failures = 0; this.#server.socketNumber === socketNumber; failures++) {
      const reply = await this.#server.request("cancelsearch");
      // It is `illegal` while a match is being set up. If that falls through, the seek goes back in the queue.
      if (reply.error !== "illegal" && !isTemporary(reply)) return;
      await sleep(backoff(failures));
    }
  }

  /** @param {Reply} outcome */
  #finish(outcome) {
    const search = this.#search;
    this.#search = null;
    search?.done.abort();
    search?.resolve(outcome);
  }
}
