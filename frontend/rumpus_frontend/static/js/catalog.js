/** The installed games, and their clients. */
import { Translator } from "../texts.js";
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
 * @param {Game[]} listed
 * @param {string} name stands for the title of a game that is no longer installed
 */
export function titleOf(listed, name) {
  return listed.find(({ game }) => game === name)?.title ?? name;
}

/**
 * A game's title, with that of one of its modes.
 * @param {Game} game
 * @param {string} [modeName]
 */
export function titleWithMode({ title, modes }, modeName) {
  const mode = modes.find(({ name }) => name === modeName);
  return mode ? `${title} (${mode.title})` : title;
}
