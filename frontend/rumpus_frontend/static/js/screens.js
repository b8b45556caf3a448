/** Puts a screen in the page, or a dialog over it. */
import { closeDialog, fill, find, moveFocus, onClick } from "../kit.js";
import { setPlace } from "./attention.js";
import { t } from "./language.js";
import { showPageAgain } from "./navigation.js";
import { SITE } from "./site.js";
import { noteJump } from "./taps.js";
import { frameTemplate } from "./templates.js";

let dialogsOpened = 0;

/**
 * @param {HTMLElement} screen
 * @param {string} place for the tab's title
 */
export function show(screen, place) {
  for (const dialog of document.querySelectorAll("dialog")) {
    if (!dialog.matches(".lasting")) closeDialog(dialog);
  }
  find(document, "#main").replaceChildren(screen);
  setPlace(place);
  scrollTo(0, 0);
  noteJump();
  moveFocus(find(screen, "h1"), { preventScroll: true });
}

/** Closes even those that outlast a screen. */
export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) closeDialog(dialog);
}

/** @param {string} heading */
export function showLoading(heading) {
  show(fill(frameTemplate("loading"), { heading }), "");
}

/**
 * @param {string} heading
 * @param {string} [message]
 * @param {HTMLElement} [remedy] a way to go on, other than going home
 */
export function showProblem(heading, message = "", remedy) {
  const screen = fill(frameTemplate("problem"), { heading, message });
  find(screen, "img", HTMLImageElement).src = SITE.logo;
  if (remedy) find(screen, "a").before(remedy);
  show(screen, heading);
  return screen;
}

/**
 * Says why a page did not load, and offers a second try if that could help.
 * @param {string} heading
 * @param {{error: string, message: string}} refusal
 * @param {HTMLElement} [remedy]
 */
export function showRefusal(heading, refusal, remedy) {
  const screen = showProblem(heading, t(refusal), remedy);
  if (refusal.error === "forbidden" || refusal.error === "invalid") return;
  const again = frameTemplate("try-again");
  again.onclick = showPageAgain;
  find(screen, "p").after(again);
  find(screen, "a").classList.remove("primary");
}

/**
 * @param {string} heading
 * @param {HTMLElement} content in which a `data-do="close"` button closes the dialog
 */
export function openDialog(heading, content) {
  const dialog = /** @type {HTMLDialogElement} */ (fill(frameTemplate("dialog"), { heading }));
  const id = `dialog-${++dialogsOpened}`;
  find(dialog, "h2").id = id;
  dialog.setAttribute("aria-labelledby", id);
  dialog.setAttribute("closedby", "any");
  dialog.append(content);
  dialog.addEventListener("close", () => dialog.remove());
  onClick(dialog, { close: () => dialog.close() });
  document.body.append(dialog);
  dialog.showModal();
  // A frame on another site may not use `autofocus`.
  find(dialog, "h2").focus();
  return dialog;
}

/**
 * Handles a form's submissions one at a time, and shows what went wrong in its `.error`.
 * @param {HTMLElement} form
 * @param {(event: SubmitEvent) => Promise<string | void> | string | void} submit returns the reason for a failure
 */
export function onSubmit(form, submit) {
  let busy = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      const error = find(form, ".error");
      error.textContent = (await submit(event)) ?? "";
      if (error.textContent) error.scrollIntoView({ block: "nearest" });
    } finally {
      busy = false;
    }
  });
}

// An error speaks of what was sent, and so goes once that is edited. This covers the games' own forms too.
addEventListener("input", ({ target }) => {
  if (target instanceof Element) {
    for (const error of target.closest("form")?.querySelectorAll(".error") ?? []) error.replaceChildren();
  }
});
