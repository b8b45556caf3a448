/** The room's chat. */
import { fill, find, onClick } from "../../kit.js";
import { PLACEHOLDER } from "../../texts.js";
import { carryOver } from "../carry-over.js";
import { t } from "../language.js";
import { flash } from "../messages.js";
import { preferenceEvents, preferences, setMuted } from "../preferences.js";
import { roomTemplate } from "../templates.js";
import { openPlayerMenu } from "./player-menu.js";

const MOST_LINES = 200;

/** @typedef {{uid: string, name: string, text: string}} Line */

/** @param {import("./live-room.js").LiveRoom} room */
export function chatPanel(room) {
  const panel = roomTemplate("chat");
  const lines = find(panel, ".lines");
  lines.dataset.empty = t("Nothing has been said yet.");
  const input = find(panel, "input", HTMLInputElement);
  /** @type {Set<string>} */
  const speakers = new Set();
  /** @type {Line[]} */
  const shown = [];

  const hideMuted = () => {
    for (const line of lines.querySelectorAll("p")) {
      line.hidden = preferences.muted.includes(line.dataset.uid ?? "");
    }
    const names = preferences.muted.filter((uid) => speakers.has(uid)).map(room.nameOf);
    // Translators: A button that shows these people's chat again.
    fill(panel, { unmute: names.length ? t("Unmute {names}", { names }) : "" });
  };
  preferenceEvents.on("change", hideMuted, room.closed);
  onClick(panel, { unmute: () => setMuted([...speakers], false) });

  /** @param {Line} said */
  const addLine = (said) => {
    const { uid, name, text } = said;
    const line = fill(roomTemplate("chat-line"), { name, text });
    Object.assign(line.dataset, { uid, color: room.colorOf(uid) });
    Object.assign(find(line, "button"), {
      disabled: uid === room.me,
      onclick: () => openPlayerMenu(room, uid),
    });
    lines.append(line);
    if (shown.push(said) > MOST_LINES) {
      shown.shift();
      lines.firstElementChild?.remove();
    }
  };

  const earlier = carryOver(
    `chat ${room.gid} ${room.me}`,
    () => ({ shown, speakers: [...speakers].map((uid) => ({ uid, name: room.nameOf(uid) })) }),
    room.closed,
  );
  if (earlier) {
    for (const speaker of earlier.speakers) {
      speakers.add(speaker.uid);
      room.roster.meet(speaker);
    }
    earlier.shown.forEach(addLine);
    hideMuted();
    // The panel is not in the page yet.
    requestAnimationFrame(() => lines.scrollTo(0, lines.scrollHeight));
  }

  room.on("said", ({ uid, text }) => {
    speakers.add(uid);
    if (preferences.muted.includes(uid)) return hideMuted();
    const name = room.nameOf(uid);
    const mine = uid === room.me;
    const following = mine || lines.scrollHeight - lines.scrollTop - lines.clientHeight < 40;
    addLine({ uid, name, text });
    if (following) lines.scrollTop = lines.scrollHeight;
    // On a phone the chat is below the game, out of sight. A crowd's chatter would never leave the screen.
    const matters = !mine && (!room.isCrowd || uid === room.state.owner);
    if (matters && lines.getBoundingClientRect().bottom > innerHeight) flash(inOneLine(name, text), true);
  });

  room.on("state", () => fill(panel, { on: room.can("chat"), off: !room.can("chat") }));
  room.on("change", () => {
    const away = room.state.players.some(({ uid, connected }) => !connected && !room.roster.person(uid)?.bot);
    fill(panel, { unheard: room.slow && away && room.can("chat") });
  });

  find(panel, "form").onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    const reply = await room.requestAnyRound("chat", { text });
    if (!reply.result) input.value ||= text;
  };
  return panel;
}

/**
 * The name and the message each get a box, so that each is cut short at its own end, whichever way it runs.
 * @param {string} name
 * @param {string} text
 */
function inOneLine(name, text) {
  const line = new DocumentFragment();
  // Translators: A line of chat, after the name of whoever wrote it.
  for (const [index, piece] of t("{name}: {text}").split(PLACEHOLDER).entries()) {
    // Every other piece is a placeholder's name.
    if (index % 2) line.appendChild(document.createElement("bdi")).dataset.slot = piece;
    else line.append(piece);
  }
  return fill(line, { name, text });
}
