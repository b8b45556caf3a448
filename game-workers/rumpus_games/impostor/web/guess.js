/** Blank mode: the caught impostor's one guess. */

import { fill, find, ignoreEarlyTaps } from "/static/kit.js";
import { nameOf, portray } from "./people.js";
import { t } from "./texts.js";
/** @import { Party } from "./party.js" */

const IME_KEY_CODE = 229;

/**
 * @param {HTMLElement} section
 * @param {Party} room
 */
export function guessScreen(section, room) {
  const form = ignoreEarlyTaps(find(section, "form", HTMLFormElement));
  const field = find(form, "input", HTMLInputElement);
  // Enter also accepts what an input method offers, and there is only one guess. Safari has ended the composition
  // by then, and tells that Enter only by its code.
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.isComposing || event.keyCode === IME_KEY_CODE)) {
      event.preventDefault();
    }
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    field.blur();
    room.request("guess", { word: field.value });
  });

  return (/** @type {boolean} */ fresh) => {
    const guesser = room.state.guesser ?? "";
    const mine = room.can("guess");
    if (fresh) form.reset();
    field.lang = room.state.wordLanguage ?? "";
    portray(find(section, ".suspect"), room, guesser);
    fill(section, {
      title: mine ? t("You’re caught!") : t("{name} is caught!", { name: nameOf(room, guesser) }),
      mine: mine && !room.replay,
      theirs: !mine,
    });
  };
}
