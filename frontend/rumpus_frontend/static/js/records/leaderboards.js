/** The leaderboards of one game. The address holds the choice, so that it can be passed on. */
import { fill, find, formatScore, onClick } from "../../kit.js";
import { shellTexts } from "../../texts.js";
import { listGames, textsOf, titleWithMode } from "../catalog.js";
import { t, tc } from "../language.js";
import { session } from "../net/session.js";
import { show, showLoading } from "../screens.js";
import { recordsTemplate } from "../templates.js";
import { playerPath, ratingBoard, read, replayPath, showUnavailable } from "./api.js";

/** @typedef {{place: number, uid: string, name: string, value: number, replay?: string}} Entry */
/** @typedef {{board: string, title: string, mode: string | null, unit: string, weekly: boolean, entries: Entry[], more: boolean, you: Entry | null}} Board */

/**
 * @param {string | undefined} name the game's
 * @param {AbortSignal} signal
 */
export async function showLeaderboards(name, signal) {
  showLoading(t("Fetching the leaderboards"));
  const games = (await listGames()).filter((each) => each.searchable || each.game === name);
  const named = games.find((each) => each.game === name);
  const usual = games.find((each) => each.game === "tictactoe") ?? games[0];
  const game = (named ?? usual)?.game ?? "";
  const choice = new URLSearchParams(location.search);
  const fetchBoards = (/** @type {object} */ query) =>
    read(`leaderboards/${game}?${new URLSearchParams({ ...query, uid: session.identity.uid })}`);
  const all = await fetchBoards({});
  if (signal.aborted) return;
  if (all.error) return showUnavailable(all);

  // Nobody can search for a slow mode, so its board stays empty unless a backend books rated rooms.
  const slowModes = (named ?? usual).modes.filter(({ slow }) => slow).map((mode) => mode.name);
  const boards = /** @type {Board[]} */ (all.boards).filter(
    (each) =>
      !slowModes.includes(each.mode ?? "") || each.entries.length || each.board === choice.get("board"),
  );
  const screen = fill(recordsTemplate("leaderboards"), { several: boards.length > 1 });
  const [board, period] = ["board", "period"].map((field) =>
    find(screen, `[name=${field}]`, HTMLSelectElement),
  );
  let page = 1;
  find(screen, ".mine", HTMLAnchorElement).href = playerPath(session.identity.uid);
  for (const each of games) {
    const tab = Object.assign(recordsTemplate("tab"), {
      textContent: titleWithMode(each),
      href: `/leaderboards/${each.game}`,
    });
    if (each.game === game) tab.setAttribute("aria-current", "page");
    find(screen, ".tabs").append(tab);
  }
  // A game that keeps scores may give no ranks, and then its board by rating stays empty.
  const linked = boards.find((each) => each.board === choice.get("board"));
  const offered = boards.filter(
    (each) => each === linked || each.weekly || each.mode || each.entries.length || boards.length === 1,
  );
  const texts = textsOf(game);
  for (const each of offered) {
    board.add(new Option(each.board === ratingBoard() ? t("Rating") : texts.t(each.title), each.board));
  }
  board.value = (linked ?? offered[0]).board;
  period.value = choice.get("period") === "week" ? "week" : "all";

  let latest = 0;
  const turnTo = async (/** @type {number} */ wanted) => {
    const asked = ++latest;
    const query = { board: board.value, period: period.value };
    const answer = await fetchBoards({ ...query, page: wanted });
    if (signal.aborted || asked !== latest) return;
    if (answer.error === "unauthorized") return showUnavailable(answer);
    if (answer.error) {
      fill(screen, { note: t(answer) });
      return;
    }
    page = wanted;
    history.replaceState(null, "", `/leaderboards/${game}?${new URLSearchParams(query)}`);
    draw(screen, answer.boards[0], page, texts);
  };
  screen.addEventListener("change", () => turnTo(1));
  onClick(screen, { previous: () => turnTo(page - 1), next: () => turnTo(page + 1) });
  await turnTo(1);
  if (!signal.aborted) show(screen, t("Leaderboards"));
}

/**
 * @param {HTMLElement} screen
 * @param {Board} board
 * @param {number} page
 * @param {import("../../texts.js").Translator} texts the game's
 */
function draw(screen, { entries, you, more, weekly, unit }, page, texts) {
  const apart = you && !entries.some(({ uid }) => uid === you.uid) ? you : null;
  const listed = apart ? [...entries, apart] : entries;
  const rows = listed.map((entry) => {
    const mine = entry.uid === you?.uid;
    // A rating is written as it is everywhere else, with no separator of thousands.
    const value = weekly ? formatScore(entry.value, unit, texts) : entry.value;
    const row = fill(recordsTemplate("place"), {
      place: entry.place.toLocaleString(shellTexts.locale),
      name: entry.name,
      value,
      you: mine,
    });
    find(row, "a", HTMLAnchorElement).href = playerPath(entry.uid);
    if (entry.replay) {
      const link = Object.assign(recordsTemplate("best-replay"), {
        href: replayPath(entry.replay),
        ariaLabel: t("Watch the round that {name} played", { name: entry.name }),
      });
      find(row, ".value").after(link);
    }
    row.dataset.place = String(entry.place);
    row.classList.toggle("you", mine);
    row.classList.toggle("apart", entry === apart);
    return row;
  });
  find(screen, "tbody").replaceChildren(...rows);
  const wayIn = weekly
    ? t("Finish a round to get on this board.")
    : t("Five rated rounds put you on this board.");
  const advice = entries.length ? wayIn : `${t("Nobody is here yet.")} ${wayIn}`;
  fill(screen, {
    weekly,
    // Translators: The heading of a leaderboard's column, which has each player's best score.
    measure: weekly ? tc("score", "Best") : t("Rating"),
    filled: rows.length > 0,
    paged: more || page > 1,
    note: you ? "" : advice,
  });
  find(screen, "[data-do=previous]").toggleAttribute("disabled", page === 1);
  find(screen, "[data-do=next]").toggleAttribute("disabled", !more);
}
