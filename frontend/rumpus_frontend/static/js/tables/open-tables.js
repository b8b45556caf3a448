/** The home page's list of the rooms that strangers may join. */
import { fill, find, syncList } from "../../kit.js";
import { t, tc } from "../language.js";
import { notice } from "../messages.js";
import { go, roomPath } from "../navigation.js";
import { session } from "../net/session.js";
import { tablesTemplate } from "../templates.js";
import { optionsInWords } from "./options-in-words.js";
/** @import { Game } from "../catalog.js" */
/** @import { Questions } from "../home/home.js" */

/**
 * @typedef {{gid: string, game: string, properties: Record<string, unknown>, owner: string,
 *   seats: {taken: number, max: number}, slow: boolean}} Table
 */

/**
 * The pushes come once the page watches the lobby.
 * @param {HTMLElement} screen
 * @param {Game[]} games
 * @param {Questions} ask
 * @param {AbortSignal} signal
 * @returns {(rooms: {gid: string}[]) => void} call it with the rooms in which the player has a seat
 */
export function watchTables(screen, games, ask, signal) {
  const section = tablesTemplate("open-tables");
  // It grows and shrinks by itself, so nothing that can be pressed stands below it.
  find(screen, ".lobby").after(section);

  /** @type {Table[]} */
  let tables = [];
  /** @type {Set<string>} */
  let own = new Set();

  const draw = () => {
    const rows = tables.flatMap((table) => {
      const game = games.find((each) => each.game === table.game);
      return game ? [{ uid: table.gid, ...table, ...optionsInWords(game, table.properties) }] : [];
    });
    fill(section, { none: !rows.length });
    syncList(
      find(section, "ul"),
      rows,
      ({ gid }) => tableCard(gid, () => own.has(gid), ask, signal),
      (card, { gid, title, options, owner, seats, slow }) => {
        card.classList.toggle("slow", slow);
        fill(card, {
          title,
          options,
          owner,
          // Translators: A badge. A slow game takes days, and a live one is played in one sitting.
          pace: slow ? tc("pace", "Slow") : tc("pace", "Live"),
          seats: t("Seats taken: {taken} of {max}", seats),
          action: own.has(gid) ? t("Back to your table") : t("Sit down"),
        });
        const button = find(card, "button");
        button.classList.toggle("primary", !own.has(gid));
        button.ariaLabel = own.has(gid)
          ? t("Back to your table of {game}", { game: title })
          : t("Sit down to {game} with {name}", { game: title, name: owner });
      },
    );
    for (const { game } of games) {
      const offered = tables.filter((table) => table.game === game && !own.has(table.gid));
      showShortcut(find(screen, `[data-card="${game}"] .to-tables`), section, offered);
    }
  };

  session.onPush(
    "lobby.tables",
    (push) => {
      tables = push.tables;
      draw();
    },
    signal,
  );
  return (rooms) => {
    own = new Set(rooms.map(({ gid }) => gid));
    draw();
  };
}

/**
 * On a phone the list is several screens down, so a game's card leads to its tables.
 * @param {HTMLElement} button on the card's lid, where its coming and going moves nothing
 * @param {HTMLElement} section
 * @param {Table[]} tables the game's
 */
function showShortcut(button, section, tables) {
  button.hidden = !tables.length;
  button.textContent = t("Open tables: {number}", { number: tables.length });
  button.onclick = () => {
    const card = find(section, `[data-uid="${tables[0].gid}"]`);
    card.scrollIntoView({ block: "center" });
    find(card, "button").focus({ preventScroll: true });
  };
}

/**
 * @param {string} gid
 * @param {() => boolean} isOwn whether the player has a seat there already
 * @param {Questions} ask
 * @param {AbortSignal} signal
 */
function tableCard(gid, isOwn, ask, signal) {
  const card = tablesTemplate("open-table");
  find(card, "button").onclick = async () => {
    if (!(await (isOwn() ? ask.anyGame(gid) : ask.withStrangers()))) return;
    // The list is a second or two old, and a name may have been typed since.
    const glimpse = await session.request("room.peek", { gid });
    if (signal.aborted) return;
    const problem = whyNot(glimpse, gid);
    if (problem) notice(problem);
    else go(roomPath(gid), { handover: { invited: true } });
  };
  return card;
}

/**
 * @param {import("../../contract.js").Reply} glimpse the reply to `room.peek`
 * @param {string} gid
 */
function whyNot(glimpse, gid) {
  const { result, error, seat, barred, gid: found } = glimpse;
  if (error === "not_found" || (result && found !== gid)) return t("That table has just closed.");
  if (!result) return t(glimpse);
  if (barred === "banned") return t("The host has banned you from that table.");
  if (seat !== "none") return "";
  return barred
    ? t("That table has just been locked.")
    : t("The last seat at that table has just been taken.");
}
