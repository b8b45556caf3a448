/** A field for a URL, with buttons that copy and share it. */
import { fill, find } from "../kit.js";
import { t } from "./language.js";
import { announce } from "./messages.js";

/** @param {HTMLElement} panel has an input, a `.copy` button and a `.share` button */
export function offerCopying(panel) {
  fill(panel, { canShare: "share" in navigator });
  const input = find(panel, "input", HTMLInputElement);
  input.onfocus = () => input.select();
  // A game may put the panel among its own buttons, so these do not use data-do.
  find(panel, ".share").onclick = () =>
    navigator.share({ url: input.value }).catch(() => {
      // The player has closed the share sheet.
    });
  const copy = find(panel, ".copy");
  copy.onclick = () => {
    input.select();
    // navigator.clipboard is withheld over plain http, which is how a party's phones reach the server.
    const copied = document.execCommand("copy");
    if (copied) copy.focus();
    // Translators: What the Copy button says for a moment, once the link is copied, or only selected.
    copy.textContent = copied ? t("Copied") : t("Selected");
    announce(copied ? t("Link copied.") : t("The link is selected, ready to copy."));
    setTimeout(() => {
      copy.textContent = t("Copy");
    }, 2000);
  };
  return panel;
}
