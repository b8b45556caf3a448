/** Minutes and seconds that run down between two words from the server. */

/**
 * @param {HTMLElement} element
 * @param {AbortSignal} closed
 * @returns {(seconds: number | null) => void} sets what is left; null stops it
 */
export function countdown(element, closed) {
  let timer = 0;
  closed.addEventListener("abort", () => clearTimeout(timer));

  /** @param {number} deadline */
  function tick(deadline) {
    const left = Math.max(0, deadline - Date.now());
    const seconds = Math.ceil(left / 1000);
    element.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    element.classList.toggle("urgent", seconds <= 10);
    if (left > 0) timer = setTimeout(tick, left % 1000 || 1000, deadline);
  }

  return (seconds) => {
    clearTimeout(timer);
    if (seconds !== null) tick(Date.now() + seconds * 1000);
  };
}
