/** The master's own list, beside a preview of how the server reads it. */

import { confirmAction, fill, find, onClick, syncList } from "/static/kit.js";
import { draftStore } from "./draft.js";
import { openDialog } from "./settings.js";
import { cloneDialog } from "./templates.js";
import { t, tn } from "./texts.js";
/** @import { Line, Party, WordsRead } from "./party.js" */

const MOST_CHARACTERS = 10_000;
const TYPING_PAUSE_MS = 350;

/**
 * @param {HTMLElement} parent
 * @param {Party} room
 * @returns {() => void} opens the dialog
 */
export function ownWords(parent, room) {
  const drafts = draftStore(room);
  /** @type {((read: WordsRead) => void) | null} */
  let listener = null;
  room.on("wordsread", (read) => listener?.(read));

  return () => {
    const { dialog, form, submit } = openDialog(parent, room, "words");
    const field = find(form, "textarea", HTMLTextAreaElement);
    const list = find(form, ".preview");
    const draft = drafts.get();
    const choices = new Map(Object.entries(draft?.struck ?? {}));
    /** @type {Line[]} */
    let lines = [];
    let timer = 0;
    let saving = false;

    const isStruck = (/** @type {Line} */ line) => choices.get(line.text) ?? line.heading;
    const keepDraft = () => drafts.set({ text: field.value, struck: Object.fromEntries(choices) });
    // One character past the limit is enough to be refused, and a frame of any size would close the socket.
    const typed = () =>
      [...field.value.slice(0, 2 * MOST_CHARACTERS + 2)].slice(0, MOST_CHARACTERS + 1).join("");

    /** @param {string | null} text null asks for the list in use */
    async function ask(text) {
      clearTimeout(timer);
      const reply = await room.request("readwords", { text, round: undefined }, { quiet: true });
      if (reply.result) return;
      saving = false;
      field.readOnly = false;
      lines = [];
      draw();
      fill(dialog, { error: t(reply) });
    }

    async function save() {
      saving = false;
      const struck = lines.filter(isStruck).map(({ number }) => number);
      const { result, values } = await submit("setwords", { text: typed(), struck });
      const number = values?.number;
      if (result) drafts.set(null);
      if (typeof number !== "number") return;
      list.children[lines.findIndex((each) => each.number === number)]?.scrollIntoView({ block: "nearest" });
      selectLine(field, number);
    }

    function draw() {
      drawPreview(list, lines, isStruck);
      const ticked = lines.filter((line) => !isStruck(line));
      fill(dialog, { tally: lines.length ? tally(ticked) : t("Nothing has been read yet.") });
    }

    listener = (read) => {
      if (read.inUse && field.readOnly) {
        Object.assign(field, { value: read.text, readOnly: false });
        for (const line of read.lines) choices.set(line.text, false);
      }
      // It may answer an earlier keystroke, or the master's other device.
      if (read.text !== typed()) return;
      lines = read.lines;
      draw();
      if (saving) save();
    };
    dialog.addEventListener("close", () => clearTimeout(timer));
    field.addEventListener("input", () => {
      saving = false;
      keepDraft();
      fill(dialog, { error: "" });
      clearTimeout(timer);
      timer = setTimeout(() => ask(typed()), TYPING_PAUSE_MS);
    });
    list.addEventListener("change", ({ target }) => {
      const box = /** @type {HTMLInputElement} */ (target);
      choices.set(box.value, !box.checked);
      keepDraft();
      fill(dialog, { error: "" });
      draw();
    });
    // The lines to strike are known only once the text as it now stands has been read.
    form.addEventListener("submit", () => {
      saving = true;
      ask(typed());
    });
    onClick(dialog, {
      packs: async () => {
        const agreed = await confirmAction({
          heading: t("Go back to the packs?"),
          message: t("Your own list is deleted."),
          confirm: t("Delete my list"),
          signal: room.closed,
        });
        if (agreed && (await submit("setwords", { text: null })).result) drafts.set(null);
      },
    });

    field.placeholder = [
      // Translators: An example of a pair of words. Choose any two things that are alike.
      t("tea, coffee"),
      // Translators: Another example of a pair: two people who are alike.
      t("Grandpa, Santa"),
    ].join("\n");
    fill(dialog, { "own-list": room.state.ownPairs > 0 });
    draw();
    if (draft?.text) {
      field.value = draft.text;
      ask(typed());
    } else if (room.state.ownPairs) {
      field.readOnly = true;
      ask(null);
    }
  };
}

/** @param {Line[]} lines those that are not struck out */
function tally(lines) {
  const good = lines.filter((line) => !line.problem);
  const pairs = new Set(good.map((line) => line.repeats ?? line.number)).size;
  const bad = lines.length - good.length;
  const advice = bad
    ? tn("{count} line needs fixing.", "{count} lines need fixing.", bad)
    : t("Untick a line to strike it out.");
  return `${tn("{count} pair.", "{count} pairs.", pairs)} ${advice}`;
}

/** @param {Line} line */
function noteOn({ heading, problem, template, values, repeats }) {
  if (heading) return t("This looks like a heading.");
  if (problem) return t({ message: problem, template: template ?? problem, values });
  return repeats ? t("This repeats line {number}, and counts once.", { number: repeats }) : "";
}

/**
 * @param {HTMLElement} list
 * @param {Line[]} lines
 * @param {(line: Line) => boolean} isStruck
 */
function drawPreview(list, lines, isStruck) {
  const items = lines.map((line) => ({ uid: String(line.number), line }));
  syncList(
    list,
    items,
    () => cloneDialog("line"),
    (row, { line }) => {
      const [first = line.text, second = ""] = line.words;
      row.classList.toggle("unread", Boolean(line.problem));
      Object.assign(find(row, "input"), { value: line.text, checked: !isStruck(line) });
      fill(row, { first, second, note: noteOn(line) });
    },
  );
}

/**
 * @param {HTMLTextAreaElement} field
 * @param {number} number
 */
function selectLine(field, number) {
  const lines = field.value.split(/[\n\u2028]/);
  const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
  field.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  field.focus();
}
