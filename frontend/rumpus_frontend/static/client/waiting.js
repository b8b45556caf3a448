/** Small tools for waiting, and for giving up. */

/**
 * How long to wait before a retry, in milliseconds. The jitter keeps a crowd that was dropped together
 * from coming back together.
 * @param {number} failures in a row, before this one
 */
export function backoff(failures) {
  return Math.min(2000, 400 * 2 ** failures) * (0.25 + 0.75 * Math.random());
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Calls `handler` if `signal` is aborted before `until` is.
 * @param {AbortSignal | undefined} signal
 * @param {() => void} handler
 * @param {AbortSignal} until
 */
export function onAbort(signal, handler, until) {
  signal?.addEventListener("abort", handler);
  until.addEventListener("abort", () => signal?.removeEventListener("abort", handler));
}
