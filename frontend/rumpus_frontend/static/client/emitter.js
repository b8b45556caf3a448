/** Named events that carry data. A handler that throws is reported, and the others still run. */
export class Emitter {
  /** @type {Map<string, Set<{handler: (data: any) => void}>>} */
  #listeners = new Map();

  /**
   * @param {string} type
   * @param {(data: any) => void} handler
   * @param {AbortSignal} [signal] removes the handler
   * @returns {() => void} removes the handler
   */
  on(type, handler, signal) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners);
    // The wrapper lets one function be added twice, and removed once.
    const listener = { handler };
    const remove = () => {
      listeners.delete(listener);
      signal?.removeEventListener("abort", remove);
    };
    if (!signal?.aborted) {
      listeners.add(listener);
      signal?.addEventListener("abort", remove);
    }
    return remove;
  }

  /**
   * @param {string} type
   * @param {unknown} [data]
   */
  emit(type, data) {
    const listeners = this.#listeners.get(type) ?? new Set();
    for (const listener of [...listeners]) {
      // An earlier handler may have removed this one.
      if (!listeners.has(listener)) continue;
      try {
        listener.handler(data);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
