/** Minutes and seconds that run down between two words from the server. */

import { formatClock } from "/static/kit.js";

/**
 * @param {HTMLElement} element
 * @param {import("./party.js").Party} room
 * @returns {(seconds: number | null) => void} sets what is left; null stops it
 */
export function countdown(element, room) {
  return room.countdown((seconds) => {
    if (seconds === null) return;
    element.textContent = formatClock(seconds);
    element.classList.toggle("urgent", seconds <= 10);
  });
}
