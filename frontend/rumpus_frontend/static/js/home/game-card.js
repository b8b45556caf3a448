/** A game's box on the home page, with each way to play it. */
import { fill, find, onClick } from "../../kit.js";
import { homeTemplate } from "../templates.js";
import { newGame, soloButtons } from "./new-game.js";

/**
 * @param {import("../catalog.js").Game} game
 * @param {Partial<import("../../contract.js").GameModule>} client
 * @param {(properties?: object) => void} search
 */
export function gameCard(game, client, search) {
  const { min, max } = game.seats;
  const card = fill(homeTemplate("game-card"), {
    title: game.title,
    description: game.description,
    seats: `${min === max ? max : `${min}–${max}`} player${max === 1 ? "" : "s"}`,
    new: newGameLabel(game),
    searchable: game.searchable,
  });
  card.dataset.card = game.game;
  if (client.icon) find(card, "img", HTMLImageElement).src = client.icon.href;
  find(card, ".solo").append(...soloButtons(game, client));
  onClick(card, { new: () => newGame(game, client, search), search: () => search() });
  return card;
}

/** @param {import("../catalog.js").Game} game */
function newGameLabel({ hosted, seats }) {
  if (hosted) return "Host a game";
  return seats.max === 2 ? "Play a friend" : "New game";
}
