/** A replay's buttons, slider and keys. */
import { fill, find, formatClock, onClick } from "../../kit.js";
import { t } from "../language.js";
import { announce } from "../messages.js";

/** How many steps an arrow key takes with Shift. */
const LEAP = 10;
const SPEEDS = [0.5, 1, 2, 4, 8];

/**
 * @param {HTMLElement} bar
 * @param {import("./playback.js").Playback} playback
 * @param {AbortSignal} signal
 */
export function showControls(bar, playback, signal) {
  const slider = find(bar, "input", HTMLInputElement);
  const speed = find(bar, "select", HTMLSelectElement);
  const total = playback.timeline.steps.length;
  // Translators: The place in a replay. There is little room.
  const position = () => t("Step {step} of {total}", { step: playback.step + 1, total });

  /** @param {number} steps */
  function move(steps) {
    playback.goToStep(playback.step + steps, steps === 1);
    // A slider that has the focus says this itself.
    if (document.activeElement !== slider) announce(position());
  }

  function draw() {
    const { playing, step, time } = playback;
    const elapsed = formatClock(Math.floor(time));
    fill(bar, { playing, paused: !playing, position: position(), elapsed });
    slider.value = String(step);
    slider.ariaValueText = position();
    // A button that was disabled would lose the focus.
    find(bar, "[data-do=back]").ariaDisabled = String(time === playback.timeline.start);
    find(bar, "[data-do=forward]").ariaDisabled = String(step === total - 1);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const { key, target, shiftKey } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = target instanceof Element && target !== slider ? target : null;
    if (control?.closest(`dialog, input, select, textarea${key === " " ? ", button, summary" : ""}`)) return;
    /** @type {Record<string, () => void>} */
    const keys = {
      " ": () => playback.toggle(),
      ArrowLeft: () => move(shiftKey ? -LEAP : -1),
      ArrowRight: () => move(shiftKey ? LEAP : 1),
      Home: () => move(-total),
      End: () => move(total),
    };
    if (!keys[key]) return;
    event.preventDefault();
    keys[key]();
  }

  slider.max = String(total - 1);
  slider.oninput = () => playback.goToStep(slider.valueAsNumber);
  // Translators: How fast a replay plays, as in "2×".
  for (const times of SPEEDS) speed.add(new Option(t("{speed}×", { speed: times }), String(times)));
  speed.value = String(playback.speed);
  speed.onchange = () => {
    playback.speed = Number(speed.value);
  };
  onClick(bar, { back: () => move(-1), toggle: () => playback.toggle(), forward: () => move(1) });
  addEventListener("keydown", onKeyDown, { signal });
  playback.events.on("change", draw);
}
