/** The form that joins a room by its code. */
import { find } from "../../kit.js";
import { go, roomPath } from "../navigation.js";
import { onSubmit } from "../screens.js";
import { homeTemplate } from "../templates.js";

/**
 * The code in what someone typed or pasted: a whole link, or a code with any case, spacing or punctuation.
 * @param {string} text
 */
function readCode(text) {
  const code = text.match(/\/r\/([^/?#\s]+)/i)?.[1] ?? text;
  return code.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "").toUpperCase();
}

export function codeForm() {
  const form = homeTemplate("code-form");
  onSubmit(form, () => {
    const code = readCode(find(form, "input", HTMLInputElement).value);
    if (!/^[A-Z0-9]{1,16}$/.test(code)) return "Type the letters and digits of the room code, or paste its link.";
    go(roomPath(code));
  });
  return form;
}
