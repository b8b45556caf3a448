/** Asks a newcomer's name before their first game with strangers. */
import { find } from "../../kit.js";
import { t } from "../language.js";
import { session } from "../net/session.js";
import { onSubmit, openDialog } from "../screens.js";
import { recall, remember } from "../storage.js";
import { homeTemplate } from "../templates.js";

const MOST_ACCOUNTS = 30;

/** @returns {string[]} the site's users who have been asked. Their identity lasts only as long as a tab. */
function accountsAsked() {
  const uids = recall("localStorage", "introduced")?.uids;
  return Array.isArray(uids) ? uids : [];
}

/** @returns {Promise<boolean>} false if they closed the question unanswered */
export async function introduce() {
  const { identity } = session;
  // They may have answered in another tab.
  identity.refresh();
  const asked = identity.fromSite ? accountsAsked().includes(identity.uid) : identity.introduced;
  if (asked || !session.canRename) return true;

  const form = homeTemplate("introduction");
  const input = find(form, "input", HTMLInputElement);
  input.placeholder = identity.name;
  const dialog = openDialog(t("What shall we call you?"), form);
  input.focus();
  onSubmit(form, async () => {
    if (input.value.trim()) {
      const reply = await session.rename(input.value);
      if (!reply.result) return t(reply);
    }
    identity.update({ introduced: true });
    if (identity.fromSite) {
      remember("localStorage", "introduced", {
        uids: [identity.uid, ...accountsAsked()].slice(0, MOST_ACCOUNTS),
      });
    }
    dialog.close("answered");
  });
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  return dialog.returnValue === "answered";
}
