/** What the page says outside any one screen: passing notices, outages, and lines for screen readers. */
import { find } from "../kit.js";

const LINES_KEPT = 8;
/** Most reconnections are over sooner than this, and need no banner. */
const OUTAGE_DELAY_MS = 700;

let noticeTimer = 0;
let outageTimer = 0;

/** @param {string} text */
export function announce(text) {
  // All that is behind an open dialog is inert, and so silent.
  const region = document.querySelector("dialog[open] .announcer") ?? find(document, "#announcer");
  region.append(Object.assign(document.createElement("p"), { textContent: text }));
  if (region.childElementCount > LINES_KEPT) region.firstElementChild?.remove();
}

/**
 * Shows a passing message that screen readers have already heard elsewhere.
 * @param {string | Node} content
 * @param {boolean} [aside] keeps it to one line, so that it covers nothing of the game
 */
export function flash(content, aside = false) {
  const element = find(document, "#notice");
  element.replaceChildren(content);
  element.hidden = false;
  element.classList.toggle("aside", aside);
  element.style.setProperty("--clearance", `${clearance()}px`);
  const readingMs = Math.min(8000, 1500 + 60 * element.textContent.length);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => {
    element.hidden = true;
  }, readingMs);
}

/** How many pixels the controls at the top of a room reach below the top of the messages. */
function clearance() {
  const rows = [...document.querySelectorAll("[data-keep-clear]")];
  const bottom = Math.max(0, ...rows.map((row) => row.getBoundingClientRect().bottom));
  return bottom - find(document, ".messages").getBoundingClientRect().top;
}

/** @param {string} text empty takes away the one that is showing */
export function notice(text) {
  flash(text);
  if (text) announce(text);
}

/** @param {string} text why the page cannot go on for now; empty once it can */
export function showOutage(text) {
  const element = find(document, "#outage");
  if (!text) {
    clearTimeout(outageTimer);
    outageTimer = 0;
    element.replaceChildren();
  } else if (!outageTimer) {
    outageTimer = setTimeout(() => {
      element.textContent = text;
    }, OUTAGE_DELAY_MS);
  } else if (element.textContent && element.textContent !== text) {
    element.textContent = text;
  }
}
