/** One player's record: their standing in each game, and their recent rounds. */
import { fill, find, formatScore, onClick } from "../../kit.js";
import { shellTexts } from "../../texts.js";
import { listGames, textsOf } from "../catalog.js";
import { t, tc, tn } from "../language.js";
import { session } from "../net/session.js";
import { shownName } from "../room/roster.js";
import { openDialog, show, showLoading, showProblem } from "../screens.js";
import { recordsTemplate } from "../templates.js";
import { boardPath, ratingBoard, read, replayPath, showUnavailable, signed } from "./api.js";

/** @typedef {{uid: string | null, name: string, score: number | null, outcome: string | null, rating: number | null, change: number | null}} Entry */
/** @typedef {{id: string, game: string, mode: string | null, ended: number, unit: string, boards: {board: string, title: string}[], players: Entry[], replay: boolean, matched: boolean}} Round */
/** @typedef {{played: number, won: number, drawn: number, lost: number, undecided?: number, rating: number | null}} Counts */
/** @typedef {{roundsToSettle?: number, place?: number | null}} Standing */
/** @typedef {{game: string, title: string, modes?: {name: string, title: string}[]}} Listing */

const MOST_LISTED = 20;
const MOST_NAMED = 3;

/**
 * @param {string} uid
 * @param {AbortSignal} signal
 */
export async function showRecord(uid, signal) {
  showLoading(t("Fetching the record"));
  const [games, player, history] = await Promise.all([
    listGames(),
    read(`players/${uid}`),
    read(`players/${uid}/history`),
  ]);
  if (signal.aborted) return;
  const own = uid === session.identity.uid;
  const refusal = [player, history].find(({ error }) => error);
  if (refusal && refusal.error !== "not_found") return showUnavailable(refusal);
  if (refusal && !own) {
    showProblem(t("There is no such record"), t(refusal));
    return;
  }

  /** @type {(game: string) => Listing} */
  const listingOf = (game) => games.find((each) => each.game === game) ?? { game, title: game };
  const name = own ? session.identity.name : player.name;
  const screen = fill(recordsTemplate("record"), {
    name,
    own: own && !session.identity.fromSite,
    empty: Boolean(refusal),
    played: history.rounds?.length > 0,
  });
  /** @type {Round[]} */
  const rounds = history.rounds ?? [];
  for (const [game, counts] of Object.entries(refusal ? {} : player.games)) {
    const entriesIn = (/** @type {string | null} */ mode) =>
      rounds
        .filter((round) => round.game === game && round.mode === mode)
        .flatMap(({ players }) => players.filter((each) => each.uid === uid));
    find(screen, ".standings").append(
      gameCard(listingOf(game), counts, history.standings[game] ?? {}, entriesIn),
    );
  }
  find(screen, ".recent").append(
    ...rounds.slice(0, MOST_LISTED).map((round) => roundRow(round, uid, listingOf(round.game))),
  );
  onClick(screen, { recovery: offerRecovery });
  show(screen, name);
}

/**
 * @param {Listing} game
 * @param {Counts & {modes?: Record<string, Counts>}} counts
 * @param {Standing & {modes?: Record<string, Standing>}} standing
 * @param {(mode: string | null) => Entry[]} entriesIn the player's own, the latest first
 */
function gameCard(game, counts, standing, entriesIn) {
  const { played, won, drawn, lost, undecided = 0 } = counts;
  const { locale } = shellTexts;
  const ranked = won + drawn + lost > 0;
  const card = fill(recordsTemplate("standing"), {
    title: textsOf(game.game).t(game.title),
    count: played.toLocaleString(locale),
    won: won.toLocaleString(locale),
    drawn: drawn.toLocaleString(locale),
    lost: lost.toLocaleString(locale),
    undecided: undecided.toLocaleString(locale),
    ranked,
    anyUndecided: ranked && undecided > 0,
  });
  for (const mode of [null, ...Object.keys(counts.modes ?? {})]) {
    const rating = (mode ? counts.modes?.[mode] : counts)?.rating ?? null;
    if (rating === null) continue;
    const block = ratingBlock(rating, (mode ? standing.modes?.[mode] : standing) ?? {}, entriesIn(mode));
    fill(block, { board: mode ? modeTitle(game, mode) : t("Rating") });
    find(block, "a", HTMLAnchorElement).href = boardPath(game.game, ratingBoard(mode));
    find(card, ".ratings").append(block);
  }
  return card;
}

/**
 * @param {number} rating
 * @param {Standing} standing
 * @param {Entry[]} entries the latest first
 */
function ratingBlock(rating, { roundsToSettle, place }, entries) {
  const rated = entries.filter((entry) => entry.rating !== null).reverse();
  const ratings = [
    ...rated.slice(0, 1).map((first) => Number(first.rating) - Number(first.change)),
    ...rated.map((each) => Number(each.rating)),
  ];
  let standing = "";
  if (roundsToSettle) {
    // Translators: Beside a new player's rating. The count is of the rounds that will settle it.
    standing = tn("Provisional for {count} more", "Provisional for {count} more", roundsToSettle);
  } else if (place) {
    // Translators: Beside a player's rating: their place on the leaderboard.
    standing = t("Number {place}", { place });
  }
  const block = fill(recordsTemplate("rating"), { rating, standing, charted: ratings.length > 1 });
  if (ratings.length > 1) plot(find(block, "svg", SVGSVGElement), ratings);
  return block;
}

/**
 * @param {Listing} game
 * @param {string} mode which the game may no longer have
 */
function modeTitle({ game, modes = [] }, mode) {
  const found = modes.find(({ name }) => name === mode);
  return found ? textsOf(game).t(found.title) : mode;
}

/**
 * @param {SVGSVGElement} chart
 * @param {number[]} ratings
 */
function plot(chart, ratings) {
  const [low, high] = [Math.min(...ratings), Math.max(...ratings)];
  const points = ratings.map((rating, index) => [
    5 + (290 * index) / (ratings.length - 1),
    75 - (70 * (rating - low)) / (high - low || 1),
  ]);
  const [x, y] = points[points.length - 1];
  find(chart, "polyline", SVGElement).setAttribute("points", points.join(" "));
  find(chart, "circle", SVGElement).setAttribute("transform", `translate(${x} ${y})`);
  chart.setAttribute(
    "aria-label",
    // Translators: Describes a chart to screen readers.
    tn(
      "The rating over {count} round, from {first} to {last}",
      "The rating over {count} rounds, from {first} to {last}",
      ratings.length - 1,
      { first: String(ratings[0]), last: String(ratings.at(-1)) },
    ),
  );
}

/**
 * @param {Round} round
 * @param {string} uid
 * @param {Listing} game
 */
function roundRow({ id, mode, ended, unit, boards, players, replay, matched }, uid, game) {
  const { outcome = null, change = null, score = null } = players.find((each) => each.uid === uid) ?? {};
  const texts = textsOf(game.game);
  const row = fill(recordsTemplate("round"), {
    title: texts.t(game.title),
    // Translators: A game's mode, after its title.
    mode: mode ? t("({mode})", { mode: modeTitle(game, mode) }) : "",
    outcome: outcomeInWords(outcome, score),
    company: companyInWords(players.filter((each) => each.uid !== uid)),
    when: new Date(ended * 1000).toLocaleString(shellTexts.locale, {
      dateStyle: "medium",
      timeStyle: "short",
    }),
    change: change === null ? "" : signed(change),
    score: score === null ? "" : formatScore(score, unit, texts),
    mayWatch: replay && (matched || players.some((each) => each.uid === session.identity.uid)),
  });
  find(row, ".to-replay", HTMLAnchorElement).href = replayPath(id);
  for (const { board, title } of score === null ? [] : boards) {
    const link = Object.assign(document.createElement("a"), {
      textContent: texts.t(title),
      href: boardPath(game.game, board),
    });
    find(row, ".figures").append(link);
  }
  row.classList.toggle("scored", score !== null);
  row.dataset.outcome = outcome ?? "";
  return row;
}

/**
 * @param {string | null} outcome
 * @param {number | null} score
 */
function outcomeInWords(outcome, score) {
  // Translators: A short badge: how one round ended for this player.
  if (outcome === "won") return tc("one round", "Won");
  if (outcome === "drawn") return tc("one round", "Drawn");
  if (outcome === "lost") return tc("one round", "Lost");
  return score === null ? tc("one round", "No result") : tc("one round", "Played");
}

/** @param {Entry[]} others */
function companyInWords(others) {
  // Translators: Stands for an erased player's name, as in "with Ann and someone".
  const names = others.map((entry) => (entry.name ? shownName(entry) : t("someone")));
  // Translators: A label of its own beside a game's title: it was played with nobody else.
  if (!names.length) return t("alone");
  // Translators: A label of its own beside a game's title: who else played it.
  if (names.length <= MOST_NAMED) return t("with {names}", { names });
  const [first, second, ...rest] = names;
  // Translators: A label of its own beside a game's title. The first two are players' names.
  return tn(
    "with {first}, {second}, and {count} other",
    "with {first}, {second}, and {count} others",
    rest.length,
    { first, second },
  );
}

function offerRecovery() {
  const panel = recordsTemplate("recovery");
  const input = find(panel, "input", HTMLInputElement);
  // The token goes in the fragment, which a browser sends to no server and no log.
  input.value = `${location.origin}/#${new URLSearchParams({ recover: session.identity.token })}`;
  onClick(panel, {
    copy: async (button) => {
      input.select();
      try {
        await navigator.clipboard.writeText(input.value);
        button.textContent = t("Copied");
      } catch {
        // Over plain http there is no clipboard, and the player copies the selected text.
      }
    },
  });
  openDialog(t("Your recovery link"), panel);
}
