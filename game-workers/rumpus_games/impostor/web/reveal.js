/** The end of a round: who it was, the two words, the votes and the scores. */

import { fill, find } from "/static/kit.js";
import { listPeople, nameOf } from "./people.js";
import { drawRanking } from "./ranking.js";
import { t, tn } from "./texts.js";
import { showWord, widthOf } from "./word-language.js";
/** @import { Party, Result } from "./party.js" */

const LONG_WORD = 16;

/**
 * @param {HTMLElement} section
 * @param {Party} room
 */
export function revealScreen(section, room) {
  return () => {
    const { result, round, master, wordLanguage } = room.state;
    if (!result) return;
    const name = (/** @type {string} */ uid) => nameOf(room, uid);
    const { impostors } = result;
    const [verdict, story] = tell(result, name);
    section.classList.toggle("escaped", !result.caught || result.guessedRight);
    const wordy = Math.max(widthOf(result.secretWord), widthOf(result.impostorWord ?? "")) > LONG_WORD;
    section.classList.toggle("wordy", wordy);
    fill(section, {
      round: `${t("Round {round}", { round })} · ${verdict}`,
      title: tn("{names} was the impostor", "{names} were the impostors", impostors.length, {
        names: impostors.map(name),
      }),
      story,
      next:
        room.can("newround") || room.replay
          ? ""
          : t("{name} deals the next round.", { name: room.translateName(master) }),
    });
    showWord(find(section, "[data-slot=secret]"), result.secretWord, wordLanguage);
    showWord(find(section, "[data-slot=other]"), result.impostorWord, wordLanguage);
    listPeople(find(section, ".suspects"), "suspect", room, impostors);
    drawRanking(find(section, ".ranking"), room, result);
  };
}

/**
 * A verdict, and a sentence on how it came about.
 * @param {Result} result
 * @param {(uid: string) => string} name
 */
function tell({ reason, accused, caught, guess, guessedRight, votes, impostors }, name) {
  if (reason === "impostor_left") {
    // Translators: A stamp on a round that ended early.
    return [t("Called off"), t("The impostor is no longer in the room, and scores nothing.")];
  }
  // Translators: A stamp on the round: the impostor was not caught.
  const gotAway = t("Got away");
  if (reason === "too_few") return [gotAway, t("Nobody else was left to vote.")];
  if (guess && guessedRight) return [t("Saved by a guess"), t("Caught, but “{guess}” was right!", { guess })];
  // Translators: A stamp on the round: the impostor was caught.
  if (guess) return [t("Caught"), t("The last guess, “{guess}”, was wrong.", { guess })];
  if (!accused) return [gotAway, Object.keys(votes).length ? t("The vote was a tie.") : t("Nobody voted.")];
  if (!caught) return [gotAway, t("{name} took the blame.", { name: name(accused) })];
  // Translators: A stamp on the round: one of several impostors was caught.
  const verdict = impostors.length > 1 ? t("One caught") : t("Caught");
  return [verdict, t("The most votes went to {name}.", { name: name(accused) })];
}
