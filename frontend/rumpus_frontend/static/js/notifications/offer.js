/** The offer of notifications in a slow room, and their switch among the options. */
import { fill, find, onClick } from "../../kit.js";
import { t } from "../language.js";
import { notice } from "../messages.js";
import { session } from "../net/session.js";
import { recall, remember } from "../storage.js";
import { frameTemplate } from "../templates.js";
import { browserHasPush, isOn, mayBeNotified, needsHomeScreen, turnOff, turnOn } from "./subscription.js";

const MOST_REMEMBERED = 20;

/**
 * Each player of this browser is asked until they answer.
 * @param {import("../room/live-room.js").LiveRoom} room
 * @param {HTMLElement} offers
 */
export function offerNotifications(room, offers) {
  const canAsk = browserHasPush && Notification.permission !== "denied";
  if (!(canAsk || needsHomeScreen) || !mayBeNotified() || isOn() || answered().includes(room.me)) return;
  const offer = frameTemplate(canAsk ? "notifications-offer" : "home-screen-offer");
  let isAnswered = false;
  const draw = () => {
    offer.hidden = isAnswered || !room.state.$room.slow || Boolean(room.state.watching);
  };
  const close = () => {
    isAnswered = true;
    draw();
  };
  onClick(offer, {
    notify: async () => {
      close();
      notice((await turnOn()) || t("You will be notified when it is your turn."));
    },
    dismiss: () => {
      close();
      rememberAnswer();
    },
  });
  offers.append(offer);
  room.on("change", draw);
}

/** @param {HTMLElement} form the options */
export function addNotificationsSwitch(form) {
  const offered = mayBeNotified() || isOn();
  fill(form, { notifications: offered && browserHasPush, homeScreen: offered && needsHomeScreen });
  const box = find(form, "[name=notifications]", HTMLInputElement);
  box.checked = isOn();
  box.onchange = async () => {
    rememberAnswer();
    const failure = await (box.checked ? turnOn() : turnOff());
    find(form, ".error").textContent = failure ?? "";
    box.checked = isOn();
  };
}

/** @returns {string[]} */
function answered() {
  return recall("localStorage", "askedToNotify")?.uids ?? [];
}

function rememberAnswer() {
  const uids = [...new Set([...answered(), session.identity.uid])];
  remember("localStorage", "askedToNotify", { uids: uids.slice(-MOST_REMEMBERED) });
}
