/** Asks a newcomer's name before they join a room. */
import { fill, find, moveFocus } from "../../kit.js";
import { carryFields } from "../carry-over.js";
import { t } from "../language.js";
import { session } from "../net/session.js";
import { onSubmit, show } from "../screens.js";
import { roomTemplate } from "../templates.js";

/**
 * @param {AbortSignal} signal
 * @param {{host: boolean, deserted: boolean}} room
 * @returns {Promise<boolean>} whether they only want to watch
 */
export function askName(signal, { host, deserted }) {
  const form = fill(roomTemplate("name-prompt"), {
    role: host ? t("You are the host") : t("You are invited"),
    enter: host ? t("Open the room") : t("Join the game"),
    mayWatch: !host,
    deserted: deserted && !host,
  });
  const input = find(form, "input", HTMLInputElement);
  input.placeholder = session.identity.name;
  find(form, "a", HTMLAnchorElement).href = `${location.pathname}?tv`;
  show(form, t("Joining a room"));
  carryFields("name", form, signal);
  moveFocus(input);

  return new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(false));
    onSubmit(form, async ({ submitter }) => {
      if (input.value.trim()) {
        const reply = await session.rename(input.value);
        if (!reply.result) return t(reply);
      }
      resolve(submitter?.getAttribute("value") === "watch");
    });
  });
}
