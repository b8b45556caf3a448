/** Rows of dice. The style sheet draws the pips. */
import { template } from "./templates.js";

export const FACE_DOWN = 0;

/**
 * Dice are made again, and so tumble, only when their faces change.
 * @param {HTMLElement} row
 * @param {number[]} faces
 */
export function showDice(row, faces) {
  if (row.dataset.faces === faces.join()) return;
  row.dataset.faces = faces.join();
  row.ariaLabel = faces.includes(FACE_DOWN) ? `Dice: ${faces.length}` : faces.join(", ") || "No dice";
  row.replaceChildren(...faces.map(die));
}

/**
 * Lights the dice that count towards a bid on `face`, or none.
 * @param {HTMLElement} row
 * @param {number | undefined} face
 */
export function highlightMatches(row, face) {
  for (const each of row.children) {
    each.classList.toggle(
      "match",
      face !== undefined && each.matches(`[data-face="1"], [data-face="${face}"]`),
    );
  }
}

/** @param {number} face */
export function die(face) {
  const element = template("die");
  element.dataset.face = String(face);
  return element;
}
