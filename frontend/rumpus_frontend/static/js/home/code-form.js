/** The form that joins a room by its code. */
import { find } from "../../kit.js";
import { t } from "../language.js";
import { go, roomPath } from "../navigation.js";
import { onSubmit } from "../screens.js";
import { homeTemplate } from "../templates.js";

/** As Arabic and Persian keyboards type them. The last hex digit of each one's code is its value. */
const ARABIC_DIGITS = /[\u0660-\u0669\u06f0-\u06f9]/g;

/** @param {(code: string) => Promise<boolean>} [mayJoin] is asked before the page moves on */
export function codeForm(mayJoin = async () => true) {
  const form = homeTemplate("code-form");
  onSubmit(form, async () => {
    // The server finds the code among whatever came with it.
    const text = find(form, "input", HTMLInputElement).value.normalize("NFKC");
    const code = (text.match(/\/r\/([^/?#\s]+)/i)?.[1] ?? text)
      .replace(ARABIC_DIGITS, (digit) => String(digit.charCodeAt(0) % 16))
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()
      .toUpperCase();
    if (!/[A-Z0-9]/.test(code) || code.length > 200) {
      return t("Type the letters and digits of the room code, or paste its link.");
    }
    if (await mayJoin(code)) go(roomPath(code.replaceAll(" ", "-")));
  });
  return form;
}
