/** The master's controls. */

import { closeDialog, confirmAction, fill, find, ignoreEarlyTaps, onClick } from "/static/kit.js";
import { ownWords } from "./own-words.js";
import { listPeople, nameOf, uidOf, whoIsAway } from "./people.js";
import { describeOptions, openHandOver, openOptions } from "./settings.js";
import { t } from "./texts.js";
import { FEWEST_PLAYERS } from "./waiting.js";
/** @import { Party } from "./party.js" */

const QUESTIONS = {
  redeal: {
    heading: t("Deal again?"),
    message: t("This round ends with no points, and everyone gets a new word."),
    confirm: t("Deal new words"),
  },
  reveal: {
    heading: t("Reveal now?"),
    message: t("Not everyone has voted. The round is scored on the votes so far."),
    confirm: t("End the vote"),
  },
  skip: {
    heading: t("Skip the guess?"),
    message: t("The impostor loses their chance to name the word."),
    confirm: t("Skip it"),
  },
  finish: {
    heading: t("End the game?"),
    message: t("Every screen shows the winner. The next game starts from no points."),
    confirm: t("Show the winner"),
  },
  restart: {
    heading: t("Start a new game?"),
    message: t("The final scores are cleared, and everyone starts from no points."),
    confirm: t("Start again"),
  },
  sitOut: {
    heading: t("Stop playing?"),
    message: t("You leave this round, and it ends if you are its only impostor."),
    // Translators: "Host" is a verb: go on hosting, and stop playing.
    confirm: t("Only host"),
  },
};

/**
 * @param {HTMLElement} root
 * @param {Party} room
 */
export function hostPanel(root, room) {
  const panel = find(root, ".host");
  ignoreEarlyTaps(find(panel, ".extras"));
  const absentees = ignoreEarlyTaps(find(root, ".away"));
  const openOwnWords = ownWords(root, room);
  /** A question is about one screen of one round, and is taken back when that has passed. */
  let moment = new AbortController();

  /** @param {Parameters<typeof confirmAction>[0]} question */
  const agrees = (question) => confirmAction({ ...question, signal: moment.signal });

  async function deal() {
    const reply = await room.request("newround", {}, { quiet: true });
    // Stale means that the master's other device has just dealt.
    if (!reply.result && reply.error !== "stale") room.notice(t(reply));
  }

  room.closed.addEventListener("abort", () => moment.abort());
  onClick(panel, {
    deal: async () => {
      if (room.state.screen !== "final" || (await agrees(QUESTIONS.restart))) deal();
    },
    redeal: async () => {
      if (await agrees(QUESTIONS.redeal)) deal();
    },
    reveal: async () => {
      if (await agrees(room.state.guesser ? QUESTIONS.skip : QUESTIONS.reveal)) room.request("reveal");
    },
    finish: async () => {
      if (await agrees(QUESTIONS.finish)) room.request("finish");
    },
    playing: async () => {
      const { master, order } = room.state;
      if (order.includes(room.me) && !(await agrees(QUESTIONS.sitOut))) return;
      room.request("setplaying", { playing: !master.playing });
    },
    options: () => openOptions(root, room),
    words: openOwnWords,
    handover: () => openHandOver(root, room),
  });
  onClick(absentees, {
    free: async (button) => {
      const target = uidOf(button);
      const question = {
        heading: t("Free the seat of {name}?", { name: nameOf(room, target) }),
        message: t("They leave this round, and it ends if they are its only impostor."),
        confirm: t("Free the seat"),
      };
      if (room.state.order.includes(target) && !(await agrees(question))) return;
      room.request("kick", { target, ban: false });
    },
  });

  return (/** @type {string} */ screen, /** @type {boolean} */ fresh) => {
    const { round, players, master } = room.state;
    const away = whoIsAway(room);
    panel.hidden = !room.can("setoptions") || room.replay;
    absentees.hidden = panel.hidden || !away.length;
    if (fresh || panel.hidden) {
      moment.abort();
      moment = new AbortController();
    }
    if (panel.hidden) {
      root.querySelectorAll("dialog").forEach(closeDialog);
      return;
    }
    const during = screen === "play" || screen === "guess";
    const enough = players.length >= FEWEST_PLAYERS;
    const enabled = {
      deal: enough && !during && screen !== "count",
      reveal: during,
      redeal: enough && during && room.can("newround"),
      finish: screen === "reveal",
    };
    for (const [action, on] of Object.entries(enabled)) {
      find(panel, `[data-do=${action}]`).toggleAttribute("disabled", !on);
    }
    const next = screen === "final" ? t("New game") : t("Next round");
    fill(panel, {
      deal: round ? next : t("Deal the words"),
      reveal: screen === "guess" ? t("Skip the guess") : t("Reveal now"),
      summary: describeOptions(room.state),
    });
    find(panel, "[data-do=playing]").setAttribute("aria-pressed", String(master.playing));
    listPeople(find(absentees, ".absentees"), "absentee", room, away, (row, uid) => {
      find(row, "button").setAttribute("aria-label", t("Free seat of {name}", { name: nameOf(room, uid) }));
    });
  };
}
