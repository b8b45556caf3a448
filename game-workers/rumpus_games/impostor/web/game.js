/** Word impostor's client: it shows one screen at a time, with the host's controls under it. */

import { fill, find } from "/static/kit.js";
import { countdown } from "./countdown.js";
import { guessScreen } from "./guess.js";
import { hostPanel } from "./host.js";
import { playScreen } from "./play.js";
import { revealScreen } from "./reveal.js";
import { clone, load } from "./templates.js";
import { waitingScreen } from "./waiting.js";
/** @import { Party } from "./party.js" */

await load();

export const icon = new URL("icon.svg", import.meta.url);
export const position = 3;
export const options = false;
export const ownsWaiting = true;
export const wide = true;

const SCREENS = { waiting: waitingScreen, play: playScreen, guess: guessScreen, reveal: revealScreen };

/**
 * @param {HTMLElement} element
 * @param {Party} room
 */
export function mount(element, room) {
  const root = element.appendChild(clone("party"));
  root.classList.toggle("tv", room.tv);
  const screens = Object.entries(SCREENS).map(([name, build]) => {
    const section = find(root, `[data-screen=${name}]`);
    return { name, section, draw: build(section, room) };
  });
  const drawHost = hostPanel(find(root, ".host"), room);
  const setClosing = countdown(find(root, ".absent time"), room);
  let shown = "";

  room.on("state", () => setClosing(room.state.closesIn));
  // The shell keeps only the players' names current, and a master who just hosts is not among them.
  room.on("renamed", ({ uid, name }) => {
    if (uid === room.state.master.uid) room.state.master.name = name;
  });
  room.on("change", () => {
    const { screen, round, master, scores, voted, properties } = room.state;
    const moment = `${round} ${screen}`;
    const fresh = moment !== shown;
    for (const { name, section } of screens) section.hidden = name !== screen;
    const current = screens.find(({ name }) => name === screen);
    current?.draw(fresh);
    drawHost();
    fill(root, {
      absent: !master.connected,
      master: master.name,
      steps: screen === "waiting",
      twist: properties.blank
        ? "The impostor gets none, and must bluff."
        : "The impostor’s is different, and they are not told.",
    });
    room.setBadges(Object.fromEntries(Object.entries(scores).map(([uid, score]) => [uid, `${score} pt`])));
    room.setTurn(room.can("guess") || (room.can("vote") && !voted.includes(room.me)));
    if (fresh && shown && current) lead(current.section);
    shown = moment;
  });
}

/**
 * Brings eyes and screen readers to a new screen, without taking the keyboard from someone who is typing.
 * @param {HTMLElement} section
 */
function lead(section) {
  if (document.activeElement?.matches("input[type=text], input:not([type]), textarea, dialog *")) return;
  find(section, "h2").focus({ preventScroll: true });
  window.scrollTo(0, 0);
}
