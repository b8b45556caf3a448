/** A game's box on the home page, with each way to play it. */
import { fill, find, onClick } from "../../kit.js";
import { textsOf, titleWithMode } from "../catalog.js";
import { t, tn } from "../language.js";
import { openDialog } from "../screens.js";
import { homeTemplate } from "../templates.js";
import { createRoom, newGame, soloButtons } from "./new-game.js";

/**
 * @param {import("../catalog.js").Game} game
 * @param {Partial<import("../../contract.js").GameModule>} client
 * @param {import("./search.js").Search} search
 * @param {import("./home.js").Questions} ask
 */
export function gameCard(game, client, search, ask) {
  const texts = textsOf(game.game);
  const liveModes = game.modes.filter(({ slow }) => !slow);
  const slowModes = game.modes.filter(({ slow }) => slow);
  const card = fill(homeTemplate("game-card"), {
    title: texts.t(game.title),
    description: texts.t(game.description),
    seats: seatsLabel(game),
    new: newGameLabel(game),
    // A mode that has the default options stands for the plain button.
    searchable: game.searchable && !game.defaultMode && !game.slow,
    modes: game.searchable && liveModes.length > 0,
    modesHeading: game.defaultMode || game.slow ? t("Quick play") : t("Or pick a mode"),
    oneSlowMode: slowModes.length === 1,
    severalSlowModes: slowModes.length > 1,
  });
  card.dataset.card = game.game;
  for (const slot of ["title", "description"]) texts.setLanguageOf(find(card, `[data-slot=${slot}]`));
  if (client.icon) find(card, "img", HTMLImageElement).src = client.icon.href;
  find(card, ".solo").append(...soloButtons(game, client, ask));
  for (const { name, title, properties } of liveModes) {
    const button = modeButton(game, title, () => search.start(game, client, properties, { mode: name }));
    find(card, ".modes .row").append(button);
  }
  // Nobody can search for a slow game. Its player invites someone, or lists the room.
  if (slowModes.length === 1) {
    const [{ title, properties }] = slowModes;
    find(card, ".slow-mode .row").append(modeButton(game, title, () => createRoom(game, properties, ask)));
  }
  onClick(card, {
    new: async () => {
      if (!(await ask.anyGame())) return;
      newGame(game, client, (properties, onInvalid) => search.start(game, client, properties, { onInvalid }));
    },
    search: () => search.start(game, client, {}),
    slow: () => chooseSlowMode(game, slowModes, ask),
  });
  return card;
}

/**
 * @param {import("../catalog.js").Game} game
 * @param {import("../catalog.js").Game["modes"]} modes
 * @param {import("./home.js").Questions} ask
 */
function chooseSlowMode(game, modes, ask) {
  const choice = homeTemplate("slow-modes");
  const dialog = openDialog(titleWithMode(game), choice);
  for (const { title, properties } of modes) {
    const button = modeButton(game, title, () => {
      dialog.close();
      createRoom(game, properties, ask);
    });
    choice.append(button);
  }
}

/**
 * @param {import("../catalog.js").Game} game
 * @param {string} title
 * @param {() => void} onclick
 */
function modeButton(game, title, onclick) {
  const texts = textsOf(game.game);
  return Object.assign(texts.setLanguageOf(homeTemplate("mode")), { textContent: texts.t(title), onclick });
}

/** @param {import("../catalog.js").Game} game */
function seatsLabel({ seats: { min, max } }) {
  if (min === max) return tn("{count} player", "{count} players", max);
  // Translators: How many can play a game, as in "3–8 players".
  return tn("{min}–{count} player", "{min}–{count} players", max, { min });
}

/** @param {import("../catalog.js").Game} game */
function newGameLabel({ hosted, seats }) {
  if (hosted) return t("Host a game");
  return seats.max === 2 ? t("Play a friend") : t("New game");
}
