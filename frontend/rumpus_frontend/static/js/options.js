/** The options dialog: account, name, language, theme and sound. */
import { fill, find, onClick } from "../kit.js";
import { addLanguageChoice, applyLanguageChoice } from "./language-choice.js";
import { t } from "./language.js";
import { session } from "./net/session.js";
import { addNotificationsSwitch } from "./notifications/offer.js";
import { prefer, preferences } from "./preferences.js";
import { onSubmit, openDialog } from "./screens.js";
import { canSignIn, signIn } from "./sign-in.js";
import { frameTemplate } from "./templates.js";

export function openOptions() {
  const { signedIn } = session.identity;
  const form = fill(frameTemplate("options"), {
    name: session.identity.name,
    account: signedIn,
    guest: !signedIn && canSignIn(),
    canRename: session.canRename,
  });
  const name = find(form, "[name=name]", HTMLInputElement);
  const sound = find(form, "[name=sound]", HTMLInputElement);
  name.value = session.identity.name;
  sound.checked = preferences.sound;
  sound.onchange = () => prefer({ sound: sound.checked });
  for (const theme of find(form, "fieldset").querySelectorAll("input")) {
    theme.checked = theme.value === preferences.theme;
    theme.onchange = () => prefer({ theme: theme.value });
  }
  addLanguageChoice(form);
  addNotificationsSwitch(form);

  const dialog = openDialog(t("Options"), form);
  // It belongs to no one screen, and a name half typed must outlast the next one's arrival.
  dialog.classList.add("lasting");
  // Not on `close`: signing in or out closes it too, and a reload would cut that short.
  dialog.addEventListener("cancel", applyLanguageChoice);
  onClick(dialog, { close: applyLanguageChoice });
  onClick(form, {
    signIn: () => {
      dialog.close();
      signIn();
    },
    signOut: () => session.signOut(),
  });
  onSubmit(form, async () => {
    if (name.value !== session.identity.name) {
      const reply = await session.rename(name.value);
      if (!reply.result) return t(reply);
    }
    dialog.close();
    applyLanguageChoice();
  });
}
