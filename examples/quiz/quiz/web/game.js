/** The client of the quiz, for the host, the television and the phones. Each shows what its view holds. */
import { confirmAction, fill, find, ignoreEarlyTaps, moveFocus, onClick } from "/static/kit.js";
import { showGroups, showLeaders } from "./lists.js";
import { template } from "./templates.js";
import { counted, narrate, outcomeOf, standingOf } from "./words.js";
/** @import { Room } from "/static/contract.js" */
/** @import { Fields } from "./fields.js" */

const URGENT_SECONDS = 5;

export const icon = new URL("icon.svg", import.meta.url);

/** @param {Room<Fields>} room */
export function lostOnSwitch(room) {
  return room.state.$room.underWay ? "The scores will be lost." : undefined;
}

/**
 * @param {HTMLElement} element
 * @param {Room<Fields>} room
 */
export function mount(element, room) {
  const page = template("quiz");
  const offers = (/** @type {string} */ action) => room.can(action) && !room.replay;
  let spoken = "";
  element.append(page);
  answerForm(find(page, "form", HTMLFormElement), room);
  hostControls(page, room);
  clock(find(page, ".clock"), room);

  room.on("change", () => {
    const { state } = room;
    // The screen `waiting` has none of the game's fields.
    if (state.question === undefined) return;
    const { screen, mine, board, groups } = state;
    const story = narrate(state, room.count);
    const own = mine ? outcomeOf(screen, mine) : { outcome: "", detail: "" };
    const leaders = board && (screen === "reveal" || screen === "results") ? board.leaders : [];
    const focused = document.activeElement;
    const formWasHidden = find(page, "form").hidden;
    page.dataset.screen = screen;
    find(page, ".outcome").dataset.verdict = mine?.verdict ?? "";
    fill(page, {
      ...story,
      ...own,
      typed: mine?.typed ?? "",
      standing: mine ? standingOf(mine) : "",
      next: state.number < state.total ? "Next question" : "Show the results",
      ticking: screen === "question",
      revealed: screen === "reveal",
      hasOutcome: own.outcome !== "",
      hasGroups: groups.length > 0,
      hasLeaders: leaders.length > 0,
      hosting: !mine && !state.watching,
      mayAnswer: offers("answer"),
      mayClose: offers("close"),
      mayRetry: offers("retry"),
      mayGoOn: offers("next"),
      mayRestart: offers("restart"),
    });
    showGroups(find(page, ".groups"), groups);
    showLeaders(find(page, ".leaders"), leaders);

    const chatting = focused instanceof HTMLInputElement && !page.contains(focused);
    if (formWasHidden && offers("answer") && !chatting) moveFocus(find(page, "input"));
    else if (focused?.closest("[hidden]")) find(page, "h2").focus();

    room.setTurn(room.can("answer"));
    const news = [story.solution || story.headline, own.outcome, own.detail, story.trouble].join(" ");
    if (news !== spoken) room.announce(news);
    spoken = news;
  });
}

/** @param {HTMLFormElement} form @param {Room<Fields>} room */
function answerForm(form, room) {
  let asked = "";
  form.onsubmit = (event) => {
    event.preventDefault();
    room.request("answer", { number: room.state.number, text: find(form, "input", HTMLInputElement).value });
  };
  // What is half typed outlasts a reconnection, but not its question.
  room.on("state", ({ round, number }) => {
    if (asked !== `${round}/${number}`) form.reset();
    asked = `${round}/${number}`;
  });
}

/** @param {HTMLElement} page @param {Room<Fields>} room */
function hostControls(page, room) {
  /** @param {string} type @param {object} [data] */
  const send = (type, data) => room.request(type, { number: room.state.number, ...data });

  async function next() {
    const { number, board } = room.state;
    const sure =
      !board?.unchecked ||
      (await confirmAction({
        heading: "Move on already?",
        message: `${counted(board.unchecked, "unchecked answer")} will get no points.`,
        confirm: "Move on",
        signal: room.closed,
      }));
    if (sure) send("next", { number });
  }

  // "Stop the clock" appears where "Next question" was, and a double tap must not press both.
  ignoreEarlyTaps(find(page, ".controls"));
  onClick(page, {
    next,
    close: () => send("close"),
    retry: () => send("retry"),
    right: ({ dataset }) => send("mark", { answer: dataset.answer, right: true }),
    wrong: ({ dataset }) => send("mark", { answer: dataset.answer, right: false }),
    restart: () => room.request("restart"),
  });
}

/** @param {HTMLElement} element @param {Room<Fields>} room */
function clock(element, room) {
  const setLeft = room.countdown((seconds) => {
    if (seconds === null) return;
    fill(element, { seconds: `${seconds} s` });
    element.style.setProperty("--left", String(seconds / Number(room.properties.seconds)));
    element.classList.toggle("urgent", seconds <= URGENT_SECONDS);
  });
  room.on("state", (state) => setLeft(state.clock ?? null));
}
