/** Named events that carry data. A handler that throws is reported, and the others still run. */
export class Emitter {
  #target = new EventTarget();

  /**
   * @param {string} type
   * @param {(data: any) => void} handler
   * @param {AbortSignal} [signal] removes the handler
   */
  on(type, handler, signal) {
    this.#target.addEventListener(type, (event) => handler(/** @type {CustomEvent} */ (event).detail), {
      signal,
    });
  }

  /**
   * @param {string} type
   * @param {unknown} [detail]
   */
  emit(type, detail) {
    this.#target.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
