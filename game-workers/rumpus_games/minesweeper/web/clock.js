/** The game's timer. The server's reading is the truth; this only counts on from the latest one. */

/** Writes the running timer, as "1:05". @param {number} seconds */
export function minutes(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** Writes a result, as "7.25 s" or "1:05.30". @param {number} seconds */
export function exactly(seconds) {
  const hundredths = Math.floor(seconds * 100 + 1e-6);
  const fraction = String(hundredths % 100).padStart(2, "0");
  return seconds < 60 ? `${Math.floor(seconds)}.${fraction} s` : `${minutes(seconds)}.${fraction}`;
}

export class Clock {
  #timer = 0;

  /** @param {HTMLElement} element @param {AbortSignal} signal */
  constructor(element, signal) {
    this.element = element;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** @param {number} seconds @param {boolean} running */
  set(seconds, running) {
    const zero = performance.now() - seconds * 1000;
    const tick = () => {
      const elapsed = performance.now() - zero;
      this.element.textContent = minutes(elapsed / 1000);
      if (running) this.#timer = setTimeout(tick, 1000 - (elapsed % 1000));
    };
    clearTimeout(this.#timer);
    tick();
  }
}
