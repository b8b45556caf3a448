/** The creator's dialog that gives up a board or changes its size, in the same room. */

import { fill, find, onClick } from "/static/kit.js";
import { options } from "./options.js";
import { clone } from "./templates.js";
import { t } from "./texts.js";

/** @param {HTMLElement} root @param {import("./game.js").MinesRoom} room */
export function askForNewBoard(root, room) {
  const dialog = /** @type {HTMLDialogElement} */ (root.appendChild(clone("new-board")));
  const read = options(find(dialog, ".mines-fields"), room.properties);
  onClick(dialog, { cancel: () => dialog.close() });
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("input", () => fill(dialog, { error: "" }));
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    const reply = await room.request("restart", { properties: read(), abandon: true }, { quiet: true });
    if (reply.result) dialog.close();
    else fill(dialog, { error: t(reply) });
  });
  dialog.showModal();
}
