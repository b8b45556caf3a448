/** What the page says outside any one screen: passing notices, outages, and lines for screen readers. */
import { find } from "../kit.js";

const NOTICE_MS = 4000;
/** Most reconnections are over sooner than this, and need no banner. */
const OUTAGE_DELAY_MS = 700;

let noticeTimer = 0;
let outageTimer = 0;

/** @param {string} text */
export function announce(text) {
  const line = Object.assign(document.createElement("p"), { textContent: text });
  find(document, "#announcer").append(line);
  setTimeout(() => line.remove(), 10_000);
}

/**
 * Shows a passing message that screen readers have already heard elsewhere.
 * @param {string} text
 */
export function flash(text) {
  const element = find(document, "#notice");
  element.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => element.replaceChildren(), NOTICE_MS);
}

/** @param {string} text */
export function notice(text) {
  flash(text);
  announce(text);
}

/** @param {string} text why the page cannot go on for now; empty once it can */
export function showOutage(text) {
  const element = find(document, "#outage");
  if (!text) {
    clearTimeout(outageTimer);
    outageTimer = 0;
    element.replaceChildren();
  } else if (!outageTimer) {
    outageTimer = setTimeout(() => (element.textContent = text), OUTAGE_DELAY_MS);
  } else if (element.textContent && element.textContent !== text) {
    element.textContent = text;
  }
}
