/** The keys, while the board has the focus. They act on the aimed cell, which also follows the mouse. */

/** @import { Controls } from "./game.js" */

export const ZOOM_STEP = 1.25;
const LEAP = 5;

/** @param {Controls} controls @param {() => void} playAgain */
export function listenToKeyboard({ viewport, moves, aim }, playAgain) {
  viewport.scroller.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = event.shiftKey ? LEAP : 1;
    /** Holding a key down must not repeat a move. @param {() => unknown} play */
    const once = (play) => () => {
      if (!event.repeat) play();
    };
    /** With no cell in sight, the first press only shows one. @param {(cell: number) => unknown} play */
    const aimed = (play) =>
      once(() => {
        const cell = aim.cellInSight();
        if (cell === null) aim.step(0, 0);
        else play(cell);
      });
    /** @type {Record<string, () => unknown>} */
    const keys = {
      arrowleft: () => aim.step(-step, 0),
      arrowright: () => aim.step(step, 0),
      arrowup: () => aim.step(0, -step),
      arrowdown: () => aim.step(0, step),
      home: () => aim.step(-Infinity, 0),
      end: () => aim.step(Infinity, 0),
      pageup: () => aim.step(0, -Infinity),
      pagedown: () => aim.step(0, Infinity),
      enter: aimed((cell) => moves.open(cell)),
      " ": aimed((cell) => moves.open(cell)),
      f: aimed((cell) => moves.flag(cell)),
      r: once(playAgain),
      "+": () => viewport.zoom(ZOOM_STEP),
      "=": () => viewport.zoom(ZOOM_STEP),
      "-": () => viewport.zoom(1 / ZOOM_STEP),
    };
    const action = keys[keyOf(event).toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** A layout with no Latin letters, such as Arabic or kana, has them where QWERTY does. @param {KeyboardEvent} event */
function keyOf({ key, code }) {
  const isLatin = /^[\p{ASCII}\p{Script=Latin}]$/u.test(key);
  return !isLatin && code.startsWith("Key") ? code.slice(-1) : key;
}
