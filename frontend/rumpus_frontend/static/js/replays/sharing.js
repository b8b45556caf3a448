/** The dialog that gives a link to this moment of a replay. A player can make it one that works for anyone. */
import { Refused } from "../../client/index.js";
import { fill, find, onClick } from "../../kit.js";
import { t } from "../language.js";
import { session } from "../net/session.js";
import { openDialog } from "../screens.js";
import { replaysTemplate } from "../templates.js";
import { offerCopying } from "../url-field.js";
import { urlOf } from "./address.js";

/**
 * @param {import("./address.js").Address} address
 * @param {boolean} isPlayer
 */
export function openSharing(address, isPlayer) {
  const panel = offerCopying(fill(replaysTemplate("replay-sharing"), { isPlayer }));
  const input = find(panel, "input", HTMLInputElement);

  /** @param {string} link the secret that the address is to have */
  function draw(link) {
    input.value = urlOf({ ...address, link }).href;
    const mayBePrivate = isPlayer && !link;
    const make = find(panel, "[data-do=make]");
    if (!mayBePrivate && document.activeElement === make) find(panel, ".copy").focus();
    fill(panel, { mayBePrivate });
    find(panel, ".copy").classList.toggle("primary", !mayBePrivate);
  }

  /**
   * @param {() => Promise<string>} change resolves to the secret that the link is to have
   * @param {string} outcome
   */
  async function changeLink(change, outcome) {
    fill(panel, { outcome: "", error: "" });
    try {
      draw(await change());
      fill(panel, { outcome });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      fill(panel, { error: t(error) });
    }
  }

  onClick(panel, {
    make: () =>
      changeLink(
        async () => (await session.shareReplay(address.id)).link,
        t("Anyone who has the link above can watch now."),
      ),
    revoke: () =>
      changeLink(
        () => session.unshareReplay(address.id).then(() => ""),
        t("Any link that you made no longer works."),
      ),
  });
  draw(address.link);
  openDialog(t("Share this moment"), panel);
}
