/** The master's controls. */

import { fill, find, onClick } from "/static/kit.js";
import { listPeople, nameOf, uidOf, whoIsAway } from "./people.js";
import { describeOptions, openHandOver, openOptions, openOwnWords } from "./settings.js";
import { FEWEST_PLAYERS } from "./waiting.js";
/** @import { Party } from "./party.js" */

/**
 * @param {HTMLElement} panel
 * @param {Party} room
 */
export function hostPanel(panel, room) {
  const draft = { text: "" };
  // "Deal again" stays where it is, and a double click would spend two pairs.
  find(panel, ".moves").addEventListener("click", (event) => {
    if (event.detail > 1) event.stopPropagation();
  });
  onClick(panel, {
    deal: async () => {
      const reply = await room.request("newround", {}, { quiet: true });
      // Stale means that the master's other device has just dealt.
      if (!reply.result && reply.error !== "stale") room.notice(reply.message ?? "");
    },
    reveal: () => room.request("reveal"),
    playing: () => room.request("setplaying", { playing: !room.state.master.playing }),
    free: (button) => room.request("kick", { target: uidOf(button), ban: false }),
    options: () => openOptions(panel, room),
    words: () => openOwnWords(panel, room, draft),
    handover: () => openHandOver(panel, room),
  });

  return () => {
    const { screen, round, players, master } = room.state;
    const between = !room.can("reveal");
    const away = whoIsAway(room);
    panel.hidden = !room.can("newround");
    if (panel.hidden) {
      panel.querySelector("dialog")?.close();
      return;
    }
    fill(panel, {
      between,
      during: !between,
      deal: round ? "Next round" : "Deal the words",
      reveal: screen === "guess" ? "Skip the guess" : "Reveal now",
      "anyone-away": away.length > 0,
      summary: describeOptions(room.state),
    });
    for (const button of panel.querySelectorAll("[data-do=deal]")) {
      button.toggleAttribute("disabled", players.length < FEWEST_PLAYERS);
    }
    find(panel, "[data-do=playing]").setAttribute("aria-pressed", String(master.playing));
    listPeople(find(panel, ".absentees"), "absentee", room, away, (row, uid) => {
      find(row, "button").setAttribute("aria-label", `Free seat of ${nameOf(room, uid)}`);
    });
  };
}
