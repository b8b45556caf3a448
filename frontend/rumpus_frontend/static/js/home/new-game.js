/** Creates a private room, after asking for the game's options if it has any. */
import { fill, find } from "../../kit.js";
import { textsOf, titleWithMode } from "../catalog.js";
import { t } from "../language.js";
import { notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { addFields } from "../schema-form.js";
import { onSubmit, openDialog } from "../screens.js";
import { homeTemplate } from "../templates.js";
/** @import { GameModule, Properties } from "../../contract.js" */
/** @import { Game } from "../catalog.js" */

/** @typedef {(properties: Properties, onInvalid: (reason: string) => void) => void} StartSearch */

/** A double click must not make two rooms. */
let creating = false;

/**
 * @param {Game} game
 * @param {Partial<GameModule>} client
 * @param {StartSearch} search
 */
export function newGame(game, client, search) {
  withOptions(
    game,
    client,
    t("Create the room"),
    (properties) => create(game, properties),
    game.searchable ? search : null,
  );
}

/**
 * @param {Game} game
 * @param {Partial<GameModule>} client
 * @param {string} label of the form's button
 * @param {(properties: Properties) => Promise<string | void>} submit returns the reason for a refusal, translated
 * @param {StartSearch | null} [search] offers to look for strangers instead
 */
export async function withOptions(game, { options }, label, submit, search) {
  const hasProperties = Object.keys(game.properties.properties ?? {}).length > 0;
  if (options === false || (!options && !hasProperties)) {
    showRefusal(await submit({}));
    return;
  }

  const form = fill(homeTemplate("new-game"), { label, searchable: Boolean(search) });
  const fields = textsOf(game.game).setLanguageOf(find(form, ".fields"));
  form.dataset.game = game.game;
  const read = options ? options(fields) : addFields(fields, game.properties, textsOf(game.game));
  let dialog = openDialog(titleWithMode(game), form);
  // Only the server knows which options are slow. The form comes back as it was, ready to make a room instead.
  const reopen = (/** @type {string} */ reason) => {
    dialog = openDialog(titleWithMode(game), form);
    Object.assign(find(form, ".error"), { textContent: reason }).scrollIntoView({ block: "nearest" });
  };
  onSubmit(form, ({ submitter }) => {
    if (submitter?.getAttribute("value") !== "search") return submit(read());
    dialog.close();
    search?.(read(), reopen);
  });
}

/**
 * @param {Game} game
 * @param {Partial<GameModule>} client
 * @param {import("./home.js").Questions} ask
 * @param {Properties} [chosen] for a game against a bot
 */
export function soloButtons(game, { solo }, ask, chosen = {}) {
  const withBots = !solo && game.bots && !game.hosted && game.seats.max > 1;
  const ways = withBots ? [{ label: t("Play a bot"), properties: chosen }] : (solo ?? []);
  return ways.map(({ label, properties }) => {
    const button = homeTemplate("solo");
    button.textContent = label;
    if (!withBots) textsOf(game.game).setLanguageOf(button);
    button.onclick = () => createRoom(game, properties, ask, withBots);
    return button;
  });
}

/**
 * Makes a room whose options are settled, for a button that has no form.
 * @param {Game} game
 * @param {Properties} properties
 * @param {import("./home.js").Questions} ask
 */
export async function createRoom(game, properties, ask, withBots = false) {
  if (await ask.anyGame()) showRefusal(await create(game, properties, withBots));
}

/** @param {string | void} refusal */
function showRefusal(refusal) {
  if (refusal) notice(refusal);
}

/**
 * @param {Game} game
 * @param {Properties} properties
 * @returns {Promise<string | void>} the reason, if refused
 */
async function create({ game, hosted }, properties, withBots = false) {
  if (creating) return;
  creating = true;
  await session.ready();
  const reply = await session.requestAtLeastOnce("newgame", { game, properties });
  creating = false;
  if (!reply.result) return textsOf(game).t(reply);
  go(roomPath(reply.gid), { handover: { invited: true, hosting: hosted, withBots } });
}
