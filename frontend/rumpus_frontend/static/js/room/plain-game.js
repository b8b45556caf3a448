/** The page of a game with no client of its own: its view as it comes, and a form for each action on offer. */
import { fill, find, onClick, syncList } from "../../kit.js";
import { shellTexts } from "../../texts.js";
import { textsOf } from "../catalog.js";
import { descriptionOf, humanize, numberInWords, showWords, yesOrNo } from "../game-words.js";
import { t } from "../language.js";
import { addFields } from "../schema-form.js";
import { onSubmit } from "../screens.js";
import { roomTemplate } from "../templates.js";
/** @typedef {import("./live-room.js").LiveRoom | import("../replays/replay-room.js").ReplayRoom} AnyRoom */
/** @import { Translator } from "../../texts.js" */
/** @import { Schema } from "../schema-form.js" */

/** What the shell already shows, sends or handles. */
const ROOM_FIELDS = "gid game round screen actions players owner locked matched watching $room".split(" ");
const ROOM_PUSHES = ["join", "state", "playerjoined", "playerleft", "renamed", "said", "signalled"];
const ADDRESSING = ["gid", "round", "uid"];
const MOST_EVENTS = 5;

/**
 * @param {HTMLElement} element
 * @param {AnyRoom} room
 * @param {Pick<import("../catalog.js").Game, "game" | "requests">} game
 */
export function mountPlainGame(element, room, game) {
  // The stage around it has the game's language, which may not be the page's.
  const page = shellTexts.setLanguageOf(roomTemplate("plain-game"));
  const texts = textsOf(game.game);
  const actions = find(page, ".actions");
  const view = find(page, ".view");
  let announced = "";
  element.append(page);
  onClick(page, { restart: () => room.request("restart"), another: room.findOpponent });

  room.on("change", () => {
    const { round, screen, players, matched, watching, $room } = room.state;
    fill(page, {
      round: round.toLocaleString(shellTexts.locale),
      begun: screen !== "waiting",
      mayRestart: room.can("restart"),
    });
    showWords(find(page, "[data-slot=screen]"), texts.t(humanize(screen)), texts);
    const hasPlayed = !room.replay && !watching && round > 0 && !$room.underWay;
    fill(page, { maySearch: matched && !room.slow && hasPlayed });
    find(page, "[data-do=restart]", HTMLButtonElement).disabled = $room.restarts?.includes(room.me) ?? false;
    // The view never shrinks, so that the forms below it stay where they are.
    view.style.minHeight = `${view.offsetHeight}px`;
    view.replaceChildren(describe(without(room.state, ROOM_FIELDS), [], room, texts));

    const offered = Object.keys(game.requests).filter((action) => action !== "restart" && room.can(action));
    room.setTurn(offered.length > 0);
    // A form is made again only when it would differ, so that what is being typed survives others' moves.
    const names = players.map(({ uid }) => room.nameOf(uid));
    const forms = offered.map((action) => ({
      action,
      uid: JSON.stringify([action, game.requests[action].properties?.target ? names : null]),
    }));
    syncList(
      actions,
      forms,
      ({ action }) => actionForm(room, action, game.requests[action], texts),
      () => {},
    );
    const choices = new Intl.ListFormat(shellTexts.locale, { style: "narrow" }).format(
      offered.map((action) => texts.t(humanize(action))),
    );
    // Translators: For screen readers. The choices are the labels of buttons, as in "You can: Bid, Sell."
    if (choices && choices !== announced) room.announce(t("You can: {choices}.", { choices }));
    announced = choices;
  });

  room.on("*", ({ type, data }) => {
    if (ROOM_PUSHES.includes(type) || type.startsWith("room.")) return;
    const events = find(fill(page, { hasEvents: true }), ".events");
    events.prepend(describePush(type, data, room, texts));
    events.children[MOST_EVENTS]?.remove();
  });
}

/**
 * @param {AnyRoom} room
 * @param {string} action
 * @param {Schema} schema
 * @param {Translator} texts
 */
function actionForm(room, action, schema, texts) {
  const form = roomTemplate("plain-action");
  const label = texts.t(humanize(action));
  showWords(find(form, "[data-slot=action]"), label, texts);
  showWords(find(form, "[data-slot=description]"), descriptionOf(schema, texts), texts);
  const properties = without(schema.properties ?? {}, ADDRESSING);
  // The protocol calls another player's uid `target`, and nobody can type a uid.
  if (properties.target?.type === "string" && !properties.target.enum) {
    const uids = room.state.players.map(({ uid }) => uid);
    properties.target = { ...properties.target, enum: uids, labels: uids.map(room.nameOf) };
  }
  const read = addFields(find(form, ".fields"), { ...schema, properties }, texts);
  form.ariaLabel = label;
  onSubmit(form, async () => texts.t(await room.request(action, read(), { quiet: true })));
  return form;
}

/**
 * @param {string} type
 * @param {Record<string, unknown>} data
 * @param {AnyRoom} room
 * @param {Translator} texts
 */
function describePush(type, data, room, texts) {
  const fields = describe(without(data, ["gid"]), [], room, texts);
  return wrap("dl", declaredLabel(type, texts), wrap("dd", fields));
}

/**
 * Any JSON value as lists and text, with players' uids shown as their names.
 * @param {unknown} value
 * @param {string[]} path the keys that lead to it
 * @param {AnyRoom} room
 * @param {Translator} texts
 * @returns {Node}
 */
function describe(value, path, room, texts) {
  /** @param {string} text */
  const nameIfPlayer = (text) => (room.roster.person(text) ? room.nameOf(text) : null);
  if (typeof value === "boolean") return new Text(yesOrNo(value));
  if (typeof value === "number") return new Text(numberInWords(value));
  if (!value || !Object.keys(value).length) return new Text("–");
  if (typeof value === "string") return wrap("bdi", nameIfPlayer(value) ?? ifDeclared(value, path, texts));
  if (Array.isArray(value)) {
    return wrap("ol", ...value.map((item) => wrap("li", describe(item, path, room, texts))));
  }
  const rows = Object.entries(value).flatMap(([key, item]) => [
    path.length
      ? wrap("dt", wrap("bdi", nameIfPlayer(key) ?? ifDeclared(humanize(key), path, texts)))
      : declaredLabel(key, texts),
    wrap("dd", nameBesideUid(value, key, room) ?? describe(item, [...path, key], room, texts)),
  ]);
  return wrap("dl", ...rows);
}

/**
 * A view may carry someone's name, as in `{uid, name}` or `{UID: name}`.
 * @param {Record<string, any>} record
 * @param {string} key
 * @param {AnyRoom} room
 */
function nameBesideUid(record, key, room) {
  const person = room.roster.person(key === "name" ? record.uid : key);
  return person && person.name === record[key] ? wrap("bdi", room.translateName(person)) : null;
}

/**
 * @param {string} name of a push, or of a field at the top of a view or a push, which only the game's code gives
 * @param {Translator} texts
 */
function declaredLabel(name, texts) {
  const label = wrap("dt");
  showWords(label, texts.t(humanize(name)), texts);
  return label;
}

/**
 * A value or a nested key may be a player's text, so it is translated only where the game has declared it.
 * Its context is the field that holds it, with `.*` for each dict in between.
 * @param {string} text
 * @param {string[]} path
 * @param {Translator} texts
 */
function ifDeclared(text, path, texts) {
  const contexts = path.map((key, index) => key + ".*".repeat(path.length - 1 - index)).filter(Boolean);
  const translations = contexts.map((context) => texts.tc(context, text));
  return translations.findLast((translation) => translation !== text) ?? text;
}

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 */
function wrap(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * @param {Record<string, any>} record
 * @param {string[]} keys
 */
function without(record, keys) {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}
