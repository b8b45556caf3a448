/** The tab's title, and the chime and title that call a player back for their turn. */
import { t } from "./language.js";
import { preferences } from "./preferences.js";
import { SITE } from "./site.js";

/** @type {AudioContext | undefined} */
let audio;
let place = "";
let myTurn = false;

// Browsers let sound start only from a gesture.
for (const gesture of ["click", "keydown"]) {
  addEventListener(gesture, () => {
    if (!preferences.sound) return;
    audio ??= new AudioContext();
    audio.resume();
  });
}

/** @param {string} name where the player is; empty at home */
export function setPlace(name) {
  place = name;
  retitle();
}

/** @param {boolean} mine */
export function setTurn(mine) {
  if (mine && !myTurn) chime();
  myTurn = mine;
  retitle();
}

export function chime() {
  if (!preferences.sound || !audio) return;
  for (const [index, frequency] of [659, 880].entries()) {
    const start = audio.currentTime + index * 0.11;
    const note = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.18, start).exponentialRampToValueAtTime(0.001, start + 0.35);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + 0.35);
  }
}

function retitle() {
  const parts = [myTurn ? `● ${t("Your turn")}` : "", place, SITE.name].filter(Boolean);
  document.title = parts.length ? parts.reduce((a, b) => t("{a} · {b}", { a, b })) : "";
}
