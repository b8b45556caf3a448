/**
 * The contract between the web client's shell and a game.
 *
 * A game's `web/game.js` is a `GameModule`. The shell looks after the connection, names, the player list,
 * invitations, chat and leaving; the game draws its own screens. It may import `/static/kit.js`, and use the
 * tokens and classes of `/static/css/tokens.css` and `/static/css/components.css`. Nothing else is public.
 */

import type { Properties, Reply, State } from "./client/index.js";

export type { Person, Player, Properties, Reply, RoomFacts, State } from "./client/index.js";

/** What `game.js` exports. Only `mount` is required. */
export interface GameModule {
  /**
   * Draws the game in `element`, which has the `lang` and `dir` of the game's texts, once for each visit to a room.
   * `room.state` is already set. Handlers added
   * before it returns then hear `join`, `state` and all that follows, just as they do after a reconnection.
   */
  mount(element: HTMLElement, room: Room<any>): void;
  /** A picture for the game's card, drawn on `--tint-*` in both themes: `new URL("icon.svg", import.meta.url)`. */
  icon?: URL;
  /** The card's place on the home page, lowest first. The built-in games have 1 to 3; those with none follow, by title. */
  position?: number;
  /**
   * Puts the fields of the new-game form in `element`, and returns a function that reads them as `properties`.
   * The shell supplies the form and its buttons, and shows a refusal. Left out, the fields are made from the
   * properties' JSON Schema. `false` starts a game at once, with the defaults. A party that has played the game
   * before may pass its `last` options, for the fields to start from.
   */
  options?: false | ((element: HTMLElement, last?: Properties) => () => Properties);
  /** Ways to play alone, offered on the game's card and when a search is slow. */
  solo?: { label: string; properties: Properties }[];
  /** True if the game draws the `waiting` screen. Otherwise the shell covers it with the invitation. */
  ownsWaiting?: boolean;
  /** True if the game shows `$room.restarts` and can send `room.withdraw`. Otherwise the shell floats the offer. */
  ownsRematch?: boolean;
  /** True to use the window's whole width, in place of a column of about 46rem. */
  wide?: boolean;
  /**
   * Says in a sentence what the party would lose if it changed game now, such as "The scores will be lost."
   * The shell then asks the host first. Return nothing while there is nothing to lose.
   */
  lostOnSwitch?(room: Room<any>): string | undefined;
  /** Makes an element to show when the room has closed for everyone, such as the final scores. */
  farewell?(room: Room<any>): HTMLElement | null;
}

/** The room that this page is in. `Fields` is what the game adds to `state`. */
export interface Room<Fields = {}> {
  readonly gid: string;
  /** This player's uid. */
  readonly me: string;
  /** The properties of the latest `join`. */
  readonly properties: Properties;
  /** The latest `state`. The shell keeps `players` current between two of them. */
  readonly state: State & Fields;
  /** How many players have a seat. In a crowd, that may be more than `state.players` lists. */
  readonly count: number;
  /** True on a shared screen (`/r/GID?tv`): a spectator, with larger type, the whole width and no chat. */
  readonly tv: boolean;
  /**
   * True in a replay, where a game is mounted anew each time the viewer goes back, and hears what one viewer
   * was sent. There `me` is the seat that is watched, or empty for a spectator, and `gid` is empty. `can`
   * answers as it did, but is false for `restart`. `request` is refused as `replay` with no message, and writes
   * to the browser's storage are dropped. A jump leaves out a `state` that the next one replaces at once, and
   * most `change`s.
   */
  readonly replay: boolean;
  /** Aborted when the page leaves the room. Give it to listeners on `window`, and stop timers on it. */
  readonly closed: AbortSignal;

  /** Whether the server offers this viewer the request now. */
  can(action: string): boolean;
  /**
   * Sends a request, with `gid` and the current `round` added (pass `round: undefined` for none). It never
   * rejects. A refusal is shown as a notice unless `quiet`; to show one yourself, give it to `t` of kit.js's
   * `translator`. It waits out a reconnection, and is applied once;
   * after 30 s with no connection it is the refusal `disconnected`.
   */
  request(type: string, data?: object, settings?: { quiet?: boolean }): Promise<Reply>;
  /** Passes a small value to the others as `signalled`. Call it freely: only the latest is sent, 15 a second. */
  signal(value: unknown): void;
  /**
   * Calls `handler` with the data of each push of this type, until the page leaves the room. Also:
   * - `join`: the whole room is about to be sent again, so forget what earlier pushes built up;
   * - `ratings`: `ratingOf` has new answers;
   * - `change`: `room.state` has changed, by a `state` or by a player's coming, going or new name. In a crowd,
   *   or with over 100 players, it comes once for all the comings and goings of a quarter of a second.
   */
  on(type: string, handler: (data: any) => void): void;

  /**
   * The name to show, numbered if two are equal ("Sam 2"). It is remembered after the player has gone.
   * A player in a crowd knows only those who have chatted, so put the names that they need in the game's view.
   * Their page may also number equal names differently from the host's.
   */
  nameOf(uid: string): string;
  /**
   * A name that the game's own view carries, as this reader is to see it. A bot's is translated, and so is the
   * "Someone" that stands for an erased player in a replay. Any other is somebody's own, and stays as it is.
   */
  translateName(person: { uid: string; name: string }): string;
  /** The player's colour, from 1 to 8: set it as `data-color`, and use `var(--player)` on or under that element. */
  colorOf(uid: string): number;
  /** The player's rating in a rated room's mode, such as "1540", or "1500?" until it is settled. Otherwise it is empty. */
  ratingOf(uid: string): string;
  /** Sets short notes beside names in the player list, by uid, such as a team or a score. */
  setBadges(badges: Record<string, string>): void;
  /** Says whether the game waits for this player. Turning true plays the turn sound and shows it in the tab's title. */
  setTurn(mine: boolean): void;
  /** Tells screen readers. */
  announce(text: string): void;
  /** Shows a passing message, which screen readers hear too. An empty text takes away the one that is showing. */
  notice(text: string): void;
  /** A new panel with the room's code, URL and QR code, to put on one of the game's screens. */
  invitation(): HTMLElement;
  /** Opens the dialog that signs another device in as this player. The room's menu has it too. */
  linkDevice(): void;
  /** Gives up the seat and goes home. It asks first if that would cost something, and always in a slow room. */
  leave(): void;
  /** Leaves as `leave` does, and searches for the same game again. Offer it after a round in a `matched` room. */
  findOpponent(): void;
  /**
   * Makes a countdown that follows the server's clock: it stands still while the room is not being served, and
   * runs on while only this page is offline. `show` is called with each whole second. Call the result with the
   * seconds left whenever the server gives them, or with null to stop. With over 25 people in the room, only the
   * host's page and a shared screen are sure to notice that the room has stopped. In a slow room `show` is called
   * only once a minute until the last hour, which is as often as `formatClock` in kit.js changes.
   * In a replay it shows the time as it was, at any speed and after any jump.
   */
  countdown(show: (seconds: number | null) => void): (seconds: number | null) => void;
}
