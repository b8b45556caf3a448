/** Word impostor's client: it shows one screen at a time, under the host's controls. */

import { fill, find, moveFocus } from "/static/kit.js";
import { voteCount } from "./count.js";
import { countdown } from "./countdown.js";
import { finalScreen } from "./final.js";
import { guessScreen } from "./guess.js";
import { hostPanel } from "./host.js";
import { rememberOptions } from "./options.js";
import { playScreen } from "./play.js";
import { revealScreen } from "./reveal.js";
import { clone, load } from "./templates.js";
import { t, tn } from "./texts.js";
import { waitingScreen } from "./waiting.js";
import { languageNote } from "./word-language.js";
/** @import { Party } from "./party.js" */

await load();

export { options } from "./options.js";
export const icon = new URL("icon.svg", import.meta.url);
export const position = 3;
export const ownsWaiting = true;
export const wide = true;

/** @param {Party} room */
export function lostOnSwitch({ state }) {
  if (!Object.values(state.scores).some(Boolean)) return undefined;
  return t("The scores will be lost. Your words and options are kept.");
}

/**
 * A party that is closed ends on its winner too.
 * @param {Party} room
 */
export function farewell(room) {
  if (!Object.values(room.state.scores).some(Boolean)) return null;
  const root = clone("farewell");
  root.classList.toggle("tv", room.tv);
  finalScreen(root.appendChild(clone("final")), room)();
  return root;
}

/**
 * @param {HTMLElement} element
 * @param {Party} room
 */
export function mount(element, room) {
  const root = element.appendChild(clone("party"));
  const sectionOf = (/** @type {string} */ name) => find(root, `[data-screen=${name}]`);
  root.classList.toggle("tv", room.tv);
  sectionOf("reveal").after(Object.assign(clone("final"), { hidden: true }));
  const count = voteCount(sectionOf("count"), room, draw);
  /** @type {Record<string, (fresh: boolean) => void>} */
  const screens = {
    waiting: waitingScreen(sectionOf("waiting"), room),
    play: playScreen(sectionOf("play"), room),
    count: count.draw,
    guess: guessScreen(sectionOf("guess"), room),
    reveal: revealScreen(sectionOf("reveal"), room),
    final: finalScreen(sectionOf("final"), room),
  };
  const drawHost = hostPanel(root, room);
  const setClosing = countdown(find(root, ".absent time"), room);
  let shown = "";

  room.on("state", () => setClosing(room.state.closesIn));
  // The shell keeps only the players' names current, and a master who just hosts is not among them.
  room.on("renamed", ({ uid, name }) => {
    if (uid === room.state.master.uid) room.state.master.name = name;
  });
  room.on("change", draw);
  if (!room.replay) room.on("state", () => rememberOptions(room.state.properties));

  function draw() {
    const { round, master, scores, voted, properties, result, ownPairs, wordLanguage } = room.state;
    const screen = count.isOn() ? "count" : room.state.screen;
    const moment = `${round} ${screen}`;
    const fresh = moment !== shown;
    for (const name of Object.keys(screens)) sectionOf(name).hidden = name !== screen;
    screens[screen](fresh);
    drawHost(screen, fresh);
    const nextLanguage = ownPairs ? null : properties.language;
    fill(root, {
      language: screen === "final" ? "" : languageNote(screen === "waiting" ? nextLanguage : wordLanguage),
      absent: !master.connected,
      master: room.translateName(master),
      steps: screen === "waiting",
      twist: properties.blank
        ? t("The impostor gets no word, and must bluff.")
        : t("The impostor’s word is different, and they are not told."),
    });
    // During the count, new points or the guesser's chime would give the answer away.
    const untold = (screen === "count" && result?.points) || {};
    const badges = Object.entries(scores).map(([uid, score]) => [
      uid,
      // Translators: Points, in a small badge beside a name.
      tn("{count} pt", "{count} pt", score - (untold[uid] ?? 0)),
    ]);
    room.setBadges(Object.fromEntries(badges));
    room.setTurn(screen === "guess" ? room.can("guess") : room.can("vote") && !voted.includes(room.me));
    if (fresh && shown) lead(sectionOf(screen));
    shown = moment;
  }
}

/**
 * Brings eyes and screen readers to a new screen, without taking the keyboard from someone who is typing.
 * @param {HTMLElement} section
 */
function lead(section) {
  if (document.activeElement?.matches("input[type=text], input:not([type]), textarea, dialog *")) return;
  moveFocus(find(section, "h2"), { preventScroll: true });
  window.scrollTo(0, 0);
}
