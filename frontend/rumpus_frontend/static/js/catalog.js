/** The installed games, and their clients. */
import { Translator } from "../texts.js";
import { t } from "./language.js";
import { session } from "./net/session.js";
/** @import { GameModule } from "../contract.js" */
/** @import { Schema } from "./schema-form.js" */

/**
 * @typedef {object} Game an entry in the reply to `games`
 * @property {string} game
 * @property {string} title
 * @property {string} description
 * @property {{min: number, max: number}} seats
 * @property {boolean} searchable
 * @property {boolean} [slow] whether a room with the default options is
 * @property {boolean} hosted
 * @property {boolean} web
 * @property {boolean} bots
 * @property {Mode[]} modes
 * @property {string | null} defaultMode
 * @property {Schema} properties
 * @property {Record<string, Schema>} requests
 */

/** @typedef {{name: string, title: string, properties: object, slow?: boolean}} Mode */

/** @type {Game[] | undefined} */
let games;
/** @type {Map<string, Promise<Partial<GameModule> | null>>} */
const clients = new Map();

/** @returns {Promise<Game[]>} */
export async function listGames() {
  while (!games) {
    await session.ready();
    games = (await session.requestUntilServed("games")).games;
  }
  return games;
}

/**
 * @param {Pick<Game, "game" | "web">} game
 * @returns {Promise<Partial<GameModule> | null>} empty if the game has no client; null if its client is broken
 */
export function loadClient(game) {
  // Safari hands a second import of a module its exports before the first has finished running it.
  const client = clients.get(game.game) ?? importClient(game);
  clients.set(game.game, client);
  return client;
}

/** @param {Pick<Game, "game" | "web">} game */
async function importClient(game) {
  try {
    return game.web ? await import(`/games/${game.game}/game.js`) : {};
  } catch (error) {
    reportError(error);
    return null;
  }
}

/**
 * What translates a game's title, options and refusals.
 * @param {string} game
 */
export function textsOf(game) {
  return new Translator(game);
}

/**
 * A game's title, translated.
 * @param {Game[]} listed
 * @param {string} name stands for the title of a game that is no longer installed
 */
export function titleOf(listed, name) {
  const found = listed.find(({ game }) => game === name);
  return found ? titleWithMode(found) : name;
}

/**
 * A game's title, with that of one of its modes, translated.
 * @param {Game} game
 * @param {string} [modeName]
 */
export function titleWithMode({ game, title, modes }, modeName) {
  const texts = textsOf(game);
  const mode = modes.find(({ name }) => name === modeName);
  if (!mode) return texts.t(title);
  // Translators: A game and one of its modes, as in "Tic-tac-toe (Blitz)".
  return t("{game} ({mode})", { game: texts.t(title), mode: texts.t(mode.title) });
}
