/** Lets number fields take the digits of Arabic, Persian and Japanese keyboards, which a browser may drop. */

/** Each of these runs starts at a multiple of 16. */
const OTHER_DIGITS = /[\u0660-\u0669\u06f0-\u06f9\uff10-\uff19]/g;

/** @param {HTMLInputElement} field */
export function acceptOtherDigits(field) {
  field.addEventListener("beforeinput", (event) => {
    const plain = event.data?.replace(OTHER_DIGITS, (digit) => String(digit.charCodeAt(0) % 16));
    // What an input method is still composing cannot be cancelled, and is left to the browser.
    if (!plain || plain === event.data || !event.cancelable) return;
    event.preventDefault();
    // A number field does not tell where its caret is, so only this can type there.
    document.execCommand("insertText", false, plain);
  });
}
