/** Creates a private room, after asking for the game's options if it has any. */
import { find } from "../../kit.js";
import { notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { addFields } from "../schema-form.js";
import { onSubmit, openDialog } from "../screens.js";
import { homeTemplate } from "../templates.js";
/** @import { GameModule, Properties } from "../../contract.js" */
/** @import { Game } from "../catalog.js" */

/** A double click must not make two rooms. */
let creating = false;

/**
 * @param {Game} game
 * @param {Partial<GameModule>} client
 */
export function newGame(game, { options }) {
  const hasProperties = Object.keys(game.properties.properties ?? {}).length > 0;
  if (options === false || !(options || hasProperties)) return createAtOnce(game, {});

  const form = homeTemplate("new-game");
  const fields = find(form, ".fields");
  form.dataset.game = game.game;
  const read = options ? options(fields) : addFields(fields, game.properties);
  onSubmit(form, () => create(game, read()));
  openDialog(game.title, form);
}

/**
 * @param {Game} game
 * @param {Partial<GameModule>} client
 */
export function soloButtons(game, { solo = [] }) {
  return solo.map(({ label, properties }) =>
    Object.assign(homeTemplate("solo"), { textContent: label, onclick: () => createAtOnce(game, properties) }),
  );
}

/**
 * @param {Game} game
 * @param {Properties} properties
 */
async function createAtOnce(game, properties) {
  const refusal = await create(game, properties);
  if (refusal) notice(refusal);
}

/**
 * @param {Game} game
 * @param {Properties} properties
 * @returns {Promise<string | void>} the reason, if refused
 */
async function create({ game }, properties) {
  if (creating) return;
  creating = true;
  await session.ready();
  const reply = await session.requestAtLeastOnce("newgame", { game, properties });
  creating = false;
  if (!reply.result) return reply.message;
  go(roomPath(reply.gid), { handover: { invited: true } });
}
