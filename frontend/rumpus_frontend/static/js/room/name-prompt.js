/** Asks a newcomer's name before they join a room. */
import { find } from "../../kit.js";
import { session } from "../net/session.js";
import { onSubmit, show } from "../screens.js";
import { roomTemplate } from "../templates.js";

/**
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} whether they only want to watch
 */
export function askName(signal) {
  const form = roomTemplate("name-prompt");
  const input = find(form, "input", HTMLInputElement);
  input.placeholder = session.identity.name;
  find(form, "a", HTMLAnchorElement).href = `${location.pathname}?tv`;
  show(form, "Joining a room");
  input.focus();

  return new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(false));
    onSubmit(form, async ({ submitter }) => {
      if (input.value.trim()) {
        const reply = await session.rename(input.value);
        if (!reply.result) return reply.message;
      }
      resolve(submitter?.getAttribute("value") === "watch");
    });
  });
}
