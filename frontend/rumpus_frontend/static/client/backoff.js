/**
 * How long to wait before a retry, in milliseconds. The jitter keeps a crowd that was dropped together
 * from coming back together.
 * @param {number} failures in a row, before this one
 */
export function backoff(failures) {
  return Math.min(2000, 400 * 2 ** failures) * (0.25 + 0.75 * Math.random());
}
