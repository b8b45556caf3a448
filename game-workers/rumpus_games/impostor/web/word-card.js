/** The card that shows a player's word only while it is held. The word is not in the page otherwise. */

import { fill, find } from "/static/kit.js";
import { t } from "./texts.js";
import { showWord, widthOf } from "./word-language.js";
/** @import { Party } from "./party.js" */

const GLANCE_MS = 3000;
const LONG_WORD = 12;

/**
 * @param {HTMLElement} card
 * @param {Party} room
 * @returns {() => void} turns the card face down, or in a replay face up
 */
export function wordCard(card, room) {
  const face = find(card, ".word");
  let timer = 0;

  function show() {
    const { word, wordLanguage } = room.state;
    clearTimeout(timer);
    card.classList.add("held");
    showWord(face, word, wordLanguage);
    card.classList.toggle("long", widthOf(face.textContent ?? "") > LONG_WORD);
    fill(card, { caption: word ? t("Your word") : t("You are the impostor. Bluff!") });
  }

  function hide() {
    clearTimeout(timer);
    card.classList.remove("held");
    fill(card, { word: "", caption: "" });
  }

  // The round is over, so there is nobody to hide the word from.
  if (room.replay) {
    find(card, ".prompt").remove();
    return show;
  }

  card.addEventListener("pointerdown", ({ pointerId }) => {
    card.setPointerCapture(pointerId);
    show();
  });
  for (const type of ["pointerup", "pointercancel", "blur"]) card.addEventListener(type, hide);
  card.addEventListener("contextmenu", (event) => event.preventDefault());
  document.addEventListener("visibilitychange", hide, { signal: room.closed });
  // A keyboard or a screen reader presses and cannot hold, so it gets a glance.
  card.addEventListener("click", ({ detail }) => {
    if (detail > 0) return;
    const { word } = room.state;
    show();
    room.announce(
      word ? t("Your word: {word}", { word }) : t("You are the impostor, and have no word. Bluff!"),
    );
    timer = setTimeout(hide, GLANCE_MS);
  });
  return hide;
}
