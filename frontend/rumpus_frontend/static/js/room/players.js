/** The player list. */
import { fill, find, initial, onClick, syncList } from "../../kit.js";
import { shellTexts } from "../../texts.js";
import { t, tc, tn } from "../language.js";
import { preferenceEvents, preferences } from "../preferences.js";
import { roomTemplate } from "../templates.js";
import { searchByName } from "./name-search.js";
import { mayUnseat, openPlayerMenu } from "./player-menu.js";
/** @import { Player } from "../../contract.js" */
/** @import { LiveRoom } from "./live-room.js" */

/** Of a crowd, only so many are drawn until more are asked for. */
const ROWS_AT_A_TIME = 50;
const TYPING_MS = 500;

/**
 * @param {LiveRoom} room
 * @param {import("../catalog.js").Game} game
 */
export function playersPanel(room, { bots, seats }) {
  const panel = roomTemplate("players");
  const search = find(panel, "input", HTMLInputElement);
  let mostRows = ROWS_AT_A_TIME;

  /** @param {Player} player */
  const create = ({ uid }) => {
    const row = roomTemplate("player");
    find(row, "button").onclick = () => openPlayerMenu(room, uid);
    return row;
  };

  /** @param {HTMLElement} row @param {Player} player */
  const update = (row, { uid, connected }) => {
    const name = room.nameOf(uid);
    const wins = room.hosted ? 0 : (room.state.$room.wins?.[uid] ?? 0);
    const status = [
      room.ratings.isEarned(uid) && leftToRight(room.ratingOf(uid)),
      // Translators: How many rounds a player has won.
      wins > 0 && tn("{count} win", "{count} wins", wins),
      uid === room.me && !room.tv && tc("beside a name", "you"),
      uid === room.state.owner && tc("beside a name", "host"),
      room.roster.person(uid)?.bot && tc("beside a name", "bot"),
      !connected && tc("beside a name", "away"),
      room.roster.person(uid)?.wantsSeat && !room.state.matched && tc("beside a name", "wants to play"),
      preferences.muted.includes(uid) && tc("beside a name", "muted"),
    ];
    fill(row, {
      name,
      initial: initial(name),
      status: status.filter(Boolean).join(" · "),
      hasMenu:
        !room.tv && (uid !== room.me || mayUnseat(room, uid) || (room.inCharge && room.state.watching)),
      badge: room.badges[uid] ?? "",
    });
    row.dataset.color = String(room.colorOf(uid));
    row.classList.toggle("away", !connected);
    // Translators: Opens a menu of what one may do about this person.
    find(row, "button").ariaLabel = t("Options for {name}", { name });
  };

  const draw = () => {
    const { players, $room } = room.state;
    const spectators = spectatorsOf(room);
    const maySearch = room.isCrowd && room.seesEveryone && !room.tv;
    const query = maySearch ? search.value.trim() : "";
    const found = [players, spectators].map((people) => searchByName(people, query, room.nameOf));
    // A television cannot be scrolled, and those who have just joined look for their names on it.
    if (room.tv && room.isCrowd) found[0] = [...players].reverse();
    const shown = found.map((people) => (room.isCrowd ? people.slice(0, mostRows) : people));

    const hadFocus = panel.contains(document.activeElement);
    syncList(find(panel, "ul"), shown[0], create, update);
    syncList(find(panel, ".spectators ul"), shown[1], create, update);
    fill(panel, {
      count: room.count.toLocaleString(shellTexts.locale),
      maySearch,
      found: query ? describeMatches(found.flat().length) : "",
      hasMore: maySearch && shown.flat().length < found.flat().length,
      unlisted: !room.seesEveryone && room.count > players.length,
      empty: room.count === 0,
      mayAddBot: bots && room.inCharge && room.count < seats.max && !$room.underWay,
      watched: shown[1].length > 0 && !room.tv,
      watchers: spectators.length.toLocaleString(shellTexts.locale),
    });
    // The row of someone who was removed takes the focus with it.
    if (hadFocus && !panel.querySelector(":focus:not([hidden])")) {
      find(panel, "h2").focus({ preventScroll: true });
    }
  };

  // The matches are read out after typing, and not whenever an arrival changes them.
  let typingTimer = 0;
  search.oninput = () => {
    mostRows = ROWS_AT_A_TIME;
    draw();
    find(panel, "ul").scrollTop = 0;
    clearTimeout(typingTimer);
    typingTimer = setTimeout(() => room.announce(find(panel, ".found").textContent), TYPING_MS);
  };
  onClick(panel, {
    addBot: () => room.requestAnyRound("room.addbot"),
    more: () => {
      mostRows += ROWS_AT_A_TIME;
      draw();
    },
  });

  room.on("change", draw);
  room.on("badges", draw);
  room.on("ratings", draw);
  let { owner } = room.state;
  room.on("state", (/** @type {import("../../contract.js").State} */ state) => {
    if (state.owner && state.owner !== owner) {
      room.notice(describeNewHost(room, state.owner));
    }
    owner = state.owner;
  });
  preferenceEvents.on("change", draw, room.closed);
  room.on("playerjoined", ({ uid }) => {
    if (!room.isCrowd) room.announce(t("{name} is here.", { name: room.nameOf(uid) }));
  });
  // Someone who gives up their seat may stay, to watch or to host.
  room.on("playerleft", ({ uid, reason }) => {
    if (room.isCrowd && !(reason === "kicked" && room.inCharge)) return;
    if (room.slow && reason === "disconnected") return;
    room.announce(describeDeparture(room.nameOf(uid), reason));
  });
  return panel;
}

/**
 * Those who wait for a seat come first.
 * @param {LiveRoom} room
 * @returns {Player[]}
 */
function spectatorsOf(room) {
  const { players, owner, $room } = room.state;
  const seated = new Set(players.map(({ uid }) => uid));
  // A player's own television is not another person.
  return room.roster.spectators
    .filter(({ uid }) => (uid !== owner || $room.ownerWatches) && !seated.has(uid))
    .sort((a, b) => Number(b.wantsSeat ?? false) - Number(a.wantsSeat ?? false))
    .map((person) => ({ ...person, connected: true }));
}

/**
 * @param {string} name
 * @param {string} reason as `playerleft` gives it
 */
function describeDeparture(name, reason) {
  if (reason === "disconnected") return t("{name} is reconnecting.", { name });
  if (reason === "kicked") return t("{name} was removed.", { name });
  return t("{name} is no longer playing.", { name });
}

/** @param {number} count */
function describeMatches(count) {
  // Translators: The result of a search among the players.
  if (count === 0) return t("No name matches.");
  return tn("{count} name matches.", "{count} names match.", count);
}

/**
 * @param {LiveRoom} room
 * @param {string} owner a uid
 */
function describeNewHost(room, owner) {
  if (room.inCharge) return t("You are the host now.");
  return room.seesEveryone
    ? t("{name} is the host now.", { name: room.nameOf(owner) })
    : t("The room has a new host.");
}

/**
 * In Arabic, the question mark of "1500?" would otherwise stand on the other side than in a game's own screen.
 * @param {string} text
 */
function leftToRight(text) {
  return shellTexts.direction === "rtl" ? `\u2066${text}\u2069` : text;
}
