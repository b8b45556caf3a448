/** The master's dialogs: the options, and handing over. */

import { fill, find, formatDuration, ignoreEarlyTaps, onClick } from "/static/kit.js";
import { addOptions } from "./options.js";
import { listPeople, uidOf } from "./people.js";
import { cloneDialog } from "./templates.js";
import { t, tn } from "./texts.js";
import { ownLanguage, ownName } from "./word-language.js";
/** @import { Party } from "./party.js" */

/** @param {Party["state"]} state */
export function describeOptions({
  properties: { impostorCount: wanted, blank, talkSeconds, packs, language },
  ownPairs,
  players,
}) {
  // A round has fewer if they would be half of the players.
  const impostorCount = Math.min(wanted, Math.max(1, Math.floor((players.length - 1) / 2)));
  const impostors = blank
    ? tn("{count} impostor with no word", "{count} impostors with no word", impostorCount)
    : tn("{count} impostor", "{count} impostors", impostorCount);
  // Translators: "1 impostor (2 from 5 players)": there will be {wanted} impostors once {count} people play.
  const fewer = tn(
    "{impostors} ({wanted} from {count} player)",
    "{impostors} ({wanted} from {count} players)",
    2 * wanted + 1,
    { impostors, wanted },
  );
  const time = talkSeconds % 60 ? formatDuration(talkSeconds) : formatDuration(talkSeconds / 60, "minute");
  // Translators: A pack is a set of words on one theme.
  const source = packs.length ? tn("{count} pack", "{count} packs", packs.length) : t("all packs");
  const labels = [
    wanted > impostorCount ? fewer : impostors,
    talkSeconds ? time : t("no timer"),
    ownPairs ? tn("{count} pair of your own", "{count} pairs of your own", ownPairs) : source,
    ownPairs || language === ownLanguage() ? "" : ownName(language),
  ];
  return labels.filter(Boolean).join(" · ");
}

/**
 * @param {HTMLElement} parent
 * @param {Party} room
 */
export function openOptions(parent, room) {
  const { dialog, form, submit } = openDialog(parent, room, "options");
  const { properties, ownPairs } = room.state;
  const read = addOptions(find(form, ".fields"), properties);
  fill(dialog, { "own-list": ownPairs > 0 });
  form.addEventListener("submit", () => submit("setoptions", { properties: read() }));
}

/**
 * @param {HTMLElement} parent
 * @param {Party} room
 */
export function openHandOver(parent, room) {
  const { dialog, submit } = openDialog(parent, room, "handover");
  const heirs = room.state.players.filter(({ uid, connected }) => connected && uid !== room.me);
  const uids = heirs.map((player) => player.uid);
  listPeople(find(dialog, ".heirs"), "heir", room, uids);
  fill(dialog, { nobody: !heirs.length });
  onClick(dialog, { choose: (button) => submit("handover", { target: uidOf(button) }) });
}

/**
 * Shows a dialog, which closes when its request succeeds and shows the refusal when it does not.
 * @param {HTMLElement} parent
 * @param {Party} room
 * @param {string} template
 */
export function openDialog(parent, room, template) {
  const dialog = /** @type {HTMLDialogElement} */ (parent.appendChild(cloneDialog(template)));
  const form = find(dialog, "form", HTMLFormElement);
  form.addEventListener("submit", (event) => event.preventDefault());
  dialog.addEventListener("close", () => dialog.remove());
  onClick(dialog, { cancel: () => dialog.close() });
  ignoreEarlyTaps(dialog).showModal();

  /** @type {Party["request"]} */
  async function submit(type, data) {
    const reply = await room.request(type, { ...data, round: undefined }, { quiet: true });
    if (reply.result) dialog.close();
    else fill(dialog, { error: t(reply) });
    return reply;
  }
  return { dialog, form, submit };
}
