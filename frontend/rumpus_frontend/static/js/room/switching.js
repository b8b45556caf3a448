/** The owner's choice of the next game for everyone. */
import { confirmAction, fill, onClick } from "../../kit.js";
import { listGames, loadClient, textsOf, titleWithMode } from "../catalog.js";
import { withOptions } from "../home/new-game.js";
import { t, tn } from "../language.js";
import { addFields } from "../schema-form.js";
import { openDialog } from "../screens.js";
import { roomTemplate } from "../templates.js";
/** @import { GameModule, Properties } from "../../contract.js" */
/** @import { Game } from "../catalog.js" */
/** @import { LiveRoom } from "./live-room.js" */

/**
 * By game, as this page last saw them. The server tells only which games' options a party has.
 * @type {Map<string, Properties>}
 */
const lastOptions = new Map();

/**
 * @param {LiveRoom} room
 * @param {Partial<GameModule>} client of the game that the party is in
 */
export async function chooseNextGame(room, client) {
  const menu = roomTemplate("next-games");
  const games = await listGames();
  const people = room.party.length;
  const dialog = openDialog(t("Change the game"), menu);
  for (const game of games) {
    const current = game.game === room.state.game;
    const note = noteOn(game, people);
    const button = fill(roomTemplate("next-game"), { title: titleWithMode(game), note, current });
    button.ariaCurrent = String(current);
    button.onclick = async () => {
      const nextClient = (await loadClient(game)) ?? {};
      if (!dialog.open) return;
      dialog.close();
      if (await confirmLosses(room, client, game)) switchTo(room, game, nextClient);
    };
    menu.append(button);
  }
}

/**
 * @param {Game} game
 * @param {number} people how many would want a seat
 */
function noteOn({ game, description, seats: { min, max } }, people) {
  // Translators: Under a game that has too few seats for everyone. The number is of players.
  if (people > max) return tn("{count} plays, and the rest watch.", "{count} play, and the rest watch.", max);
  // Translators: "It" is a game.
  if (people < min) return tn("It needs {count} player.", "It needs {count} players.", min);
  return textsOf(game).t(description);
}

/**
 * @param {LiveRoom} room
 * @param {Partial<GameModule>} client of the game that the party is in
 * @param {Game} next
 */
async function confirmLosses(room, client, next) {
  const { underWay, wins = {} } = room.state.$room;
  const tally = Object.values(wins).some(Boolean) ? t("The count of rounds won will be lost.") : "";
  const lost = client.lostOnSwitch?.(room) ?? tally;
  if (!underWay && !lost) return true;
  const ending = t("A round is being played. It ends with no result when everyone goes to {title}.", {
    title: titleWithMode(next),
  });
  const question = underWay
    ? { heading: t("End this round?"), message: `${ending} ${lost}`.trim(), confirm: t("End it and go on") }
    : { heading: t("Leave this game behind?"), message: lost, confirm: t("Change the game") };
  return confirmAction({ ...question, cancel: t("Keep playing"), signal: room.closed });
}

/**
 * @param {LiveRoom} room
 * @param {Game} game
 * @param {Partial<GameModule>} client
 */
function switchTo(room, game, client) {
  // A refusal speaks of the next game, and so is in that one's texts.
  const texts = textsOf(game.game);
  /** With no `properties`, the server brings back the options that the party last had in that game. */
  const keepOptions = async () => {
    const reply = await room.requestAnyRound("room.switch", { game: game.game }, { quiet: true });
    if (!reply.result && !room.closed.aborted) room.notice(texts.t(reply));
  };
  /** @param {Partial<GameModule>} form */
  const askOptions = (form) =>
    withOptions(game, form, t("Take everyone there"), async (/** @type {Properties} */ properties) => {
      const reply = await room.requestAnyRound(
        "room.switch",
        { game: game.game, properties },
        { quiet: true },
      );
      return texts.t(reply);
    });

  lastOptions.set(room.state.game, room.properties);
  const { earlierGames = [] } = room.state.$room;
  const hasOptions = Boolean(client.options ?? Object.keys(game.properties.properties ?? {}).length);
  if (!hasOptions) {
    keepOptions();
  } else if (![room.state.game, ...earlierGames].includes(game.game)) {
    askOptions(client);
  } else {
    const question = roomTemplate("same-options");
    const dialog = openDialog(titleWithMode(game), question);
    // Either answer closes the dialog.
    question.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement && dialog.close());
    onClick(question, { keep: keepOptions, change: () => askOptions(startingFromLast(game, client)) });
  }
}

/**
 * @param {Game} game
 * @param {Partial<GameModule>} client
 * @returns {Partial<GameModule>} whose form is filled in with the party's last options
 */
function startingFromLast(game, client) {
  const { options } = client;
  const last = lastOptions.get(game.game);
  if (!last) return client;
  if (options) return { options: (element) => options(element, last) };
  // A list offers "None" only while its default is null.
  const fields = Object.entries(game.properties.properties ?? {}).map(([name, field]) => [
    name,
    field.default === null ? field : { ...field, default: last[name] },
  ]);
  const schema = { ...game.properties, properties: Object.fromEntries(fields) };
  return { options: (element) => addFields(element, schema, textsOf(game.game)) };
}
