/** The small toolkit that the shell and every game's client share. It is public: see contract.d.ts. */
import { translateMarkup } from "./markup.js";
import { shellTexts, translator } from "./texts.js";

export { translator };

/**
 * Fetches a file of `<template id="...">` elements, each with one root element. Their words are translated.
 * @param {URL} url
 * @returns {Promise<(id: string) => HTMLElement>} makes a fresh copy of a template
 */
export async function loadTemplates(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Could not load ${url}`);
  const file = new DOMParser().parseFromString(await response.text(), "text/html");
  const texts = translator(url);
  const translated = new Set();
  return (id) => {
    const root = find(file, `template#${id}`, HTMLTemplateElement).content.firstElementChild;
    if (!(root instanceof HTMLElement)) throw new Error(`Template ${id} is empty`);
    // Not before its first use, since the shell loads its templates and its language at once.
    if (!translated.has(id)) translateMarkup(root, texts);
    translated.add(id);
    return document.importNode(root, true);
  };
}

/**
 * Adds a style sheet for good. A game keeps its rules under `[data-game="NAME"]`, which the shell sets
 * around its screens and its options, or gives its classes a prefix.
 * @param {URL} url
 * @returns {Promise<unknown>}
 */
export function loadStyles(url) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`Could not load ${url}`));
    const element = Object.assign(document.createElement("link"), {
      rel: "stylesheet",
      href: url,
      onload,
      onerror,
    });
    document.head.append(element);
  });
}

/**
 * The element that matches `selector`, which must exist and be of the given class.
 * @template {Element} [Kind=HTMLElement]
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function find(root, selector, kind) {
  const element = root.querySelector(selector);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`No such element: ${selector}`);
  return /** @type {Kind} */ (element);
}

/**
 * Fills the elements that have `data-slot="NAME"`. A string or number becomes the text, never markup;
 * a boolean shows or hides the element.
 * @template {ParentNode} Root
 * @param {Root} root
 * @param {Record<string, string | number | boolean>} slots
 * @returns {Root}
 */
export function fill(root, slots) {
  for (const [name, value] of Object.entries(slots)) {
    for (const slot of root.querySelectorAll(`[data-slot="${name}"]`)) {
      if (typeof value === "boolean") slot.toggleAttribute("hidden", !value);
      else if (slot.textContent !== String(value)) slot.textContent = String(value);
    }
  }
  return root;
}

/**
 * Calls a handler when an element that has `data-do="NAME"` is clicked, including one added later.
 * @param {HTMLElement} root
 * @param {Record<string, (button: HTMLElement) => unknown>} handlers
 */
export function onClick(root, handlers) {
  root.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-do]");
    if (button instanceof HTMLElement) handlers[button.dataset.do ?? ""]?.(button);
  });
}

/** A frame without the focus would take the keyboard from someone who is using the site around it. */
function mayMoveFocus() {
  return parent === window || document.hasFocus();
}

/**
 * Focuses an element although the player did not ask for that, as when a new screen begins.
 * @param {HTMLElement} element
 * @param {FocusOptions} [options]
 */
export function moveFocus(element, options) {
  if (mayMoveFocus()) element.focus(options);
}

/**
 * Closes a dialog although the player did not ask for that.
 * @param {HTMLDialogElement} dialog
 */
export function closeDialog(dialog) {
  // A modal dialog focuses its opener as it closes. One that has been inserted anew is no longer modal.
  if (dialog.open && !mayMoveFocus()) dialog.parentNode?.insertBefore(dialog, dialog.nextSibling);
  dialog.close();
}

/**
 * The letter for a player's `.avatar`.
 * @param {string} name
 */
export function initial(name) {
  // Many Arabic names, and all the made-up ones, start with the article.
  const [first] = new Intl.Segmenter().segment(name.replace(/^ال(?=\p{L})/u, ""));
  return first?.segment.toUpperCase() ?? "?";
}

/**
 * Makes `list` hold one element for each item, in order. Elements are kept from one call to the next,
 * so that focus and a press under way survive an update.
 * @template {{uid: string}} Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} create
 * @param {(element: HTMLElement, item: Item) => void} update
 */
export function syncList(list, items, create, update) {
  const wanted = new Set(items.map(({ uid }) => uid));
  /** @type {Map<string, HTMLElement>} */
  const kept = new Map();
  for (const element of /** @type {HTMLElement[]} */ ([...list.children])) {
    const uid = element.dataset.uid ?? "";
    if (wanted.has(uid)) kept.set(uid, element);
    else element.remove();
  }
  for (const [index, item] of items.entries()) {
    const element = kept.get(item.uid) ?? create(item);
    element.dataset.uid = item.uid;
    update(element, item);
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  }
}

/**
 * A score as the leaderboards and records show it: "12.00 sec", "1,250 points".
 * @param {number} value as the game gave it in its result
 * @param {string} [unit] of its `Leaderboard`
 * @param {import("./texts.js").Translator} [texts] the game's, which translate any unit but "s"
 */
export function formatScore(value, unit = "", texts = shellTexts) {
  if (unit === "s") {
    const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
    return value.toLocaleString(texts.locale, { style: "unit", unit: "second", ...digits });
  }
  const count = value.toLocaleString(texts.locale, { maximumFractionDigits: 2 });
  const text = `{count} ${unit}`;
  return unit ? texts.tn(text, text, value, { count }) : count;
}

/**
 * A length of time in one unit: "30 seconds", or with `short`, "30 sec".
 * @param {number} count
 * @param {"second" | "minute" | "hour" | "day"} [unit]
 * @param {"long" | "short" | "narrow"} [unitDisplay]
 */
export function formatDuration(count, unit = "second", unitDisplay = "long") {
  return count.toLocaleString(shellTexts.locale, { style: "unit", unit, unitDisplay });
}

/**
 * Makes a button, or every button and link in an element, ignore taps for a moment after it appears, moves or
 * changes its words. Such a tap was aimed at what was there before. Keys always work. See js/taps.js.
 * @template {HTMLElement} Root
 * @param {Root} root
 * @returns {Root}
 */
export function ignoreEarlyTaps(root) {
  root.classList.add("steady");
  return root;
}

/**
 * Asks before a costly action, in a dialog whose safe answer has the focus.
 * @param {object} question
 * @param {string} question.heading such as "Resign this game?"
 * @param {string} question.message what it would cost
 * @param {string} question.confirm the label of the button that goes ahead
 * @param {string} [question.cancel]
 * @param {AbortSignal} [question.signal] takes the question back, as when the round has ended meanwhile
 * @returns {Promise<boolean>} whether to go ahead
 */
export async function confirmAction({ heading, message, confirm, cancel = shellTexts.t("Cancel"), signal }) {
  // In a replay nothing would come of it, so nobody is asked.
  if (signal?.aborted || document.querySelector("#main > .replay")) return false;
  const copy = document.importNode(find(document, "#confirmation", HTMLTemplateElement).content, true);
  const dialog = fill(find(copy, "dialog", HTMLDialogElement), { heading, message, confirm, cancel });
  dialog.ariaLabel = heading;
  const dismiss = () => closeDialog(dialog);
  onClick(dialog, { cancel: dismiss, confirm: () => dialog.close("confirmed") });
  signal?.addEventListener("abort", dismiss);
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  signal?.removeEventListener("abort", dismiss);
  dialog.remove();
  return dialog.returnValue === "confirmed";
}

/**
 * The time on a clock: "4:07" under an hour, and above that its two largest units, such as "2d 23h".
 * @param {number} seconds whole, as `room.countdown` gives them
 */
export function formatClock(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const days = Math.floor(hours / 24);
  const { language, locale } = shellTexts;
  if (!hours) {
    const rest = (seconds % 60).toLocaleString(locale, { minimumIntegerDigits: 2 });
    return `${minutes.toLocaleString(locale)}:${rest}`;
  }
  const parts = Object.entries(
    days ? { day: days, hour: hours % 24 } : { hour: hours, minute: minutes % 60 },
  );
  // Outside English, the narrow units are often English too: "1d0h" in Japanese, and "1 T, 0h" in German.
  const unitDisplay = language.split("-")[0] === "en" ? "narrow" : "short";
  const clock = new Intl.ListFormat(locale, { type: "unit", style: "narrow" }).format(
    parts.map(([unit, count]) => count.toLocaleString(locale, { style: "unit", unit, unitDisplay })),
  );
  // Japanese has a space before each unit and none after it, which would tie the unit to the wrong number.
  return clock.replace(/\s(?=\p{Script=Han})/gu, "");
}
