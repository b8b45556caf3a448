/** Keeps the second half of a double tap from pressing whatever the first half put in its place. */

const DOUBLE_TAP_MS = 400;
const FINGER_PIXELS = 16;

export function guardTaps() {
  /** @type {{control: Element, x: number, y: number, time: number} | null} */
  let last = null;
  const guard = (/** @type {MouseEvent} */ event) => {
    const control = event.target instanceof Element && event.target.closest("button, a");
    // A key gives a click with no count. Two taps with a key between them are no double tap.
    if (!event.detail) last = null;
    if (!control || !event.detail) return;
    const { clientX: x, clientY: y, timeStamp: time } = event;
    const radius = "pointerType" in event && event.pointerType === "mouse" ? 1 : FINGER_PIXELS;
    // Safari counts no taps, so the time and the place must tell.
    const again =
      last &&
      (event.detail > 1 || (time - last.time < DOUBLE_TAP_MS && Math.hypot(x - last.x, y - last.y) < radius));
    if (again && control !== last?.control) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = { control, x, y, time };
    }
  };
  addEventListener("click", guard, { capture: true });
}
