/** What the page says when it is put out of a room, or not let in. */
import { find } from "../../kit.js";
import { t } from "../language.js";
import { session } from "../net/session.js";
import { showProblem } from "../screens.js";
import { roomTemplate } from "../templates.js";

/**
 * @param {string} reason
 * @returns {[heading: string, message: string]}
 */
function describeClosing(reason) {
  switch (reason) {
    case "master_left":
      return [t("The room has closed"), t("Its host was away for too long.")];
    case "kicked":
      return [t("You were removed"), t("The room's host has removed you from it.")];
    case "banned":
      return [t("You were banned"), t("The room's host has banned you. You cannot come back to this room.")];
    case "left":
      return [t("You have left the room"), t("You left it in another tab or on another device.")];
    case "closed":
      return [t("The room has closed"), t("Its host, or whoever runs this server, has ended it.")];
    default:
      return [t("The room has closed"), ""];
  }
}

/** @param {string} [barred] as `room.peek` gives it */
function barredHeading(barred) {
  if (barred === "banned") return t("You were banned");
  return barred === "removed" ? t("You were removed") : t("You can't join this room");
}

/**
 * @param {{reason: string, banned?: boolean}} closing the data of `roomclosed`
 * @param {() => HTMLElement | null} farewell makes the game's last words, for a room that has closed for everyone
 */
export function showClosing({ reason, banned }, farewell) {
  const screen = showProblem(...describeClosing(banned ? "banned" : reason));
  const lastWords = (reason === "closed" || reason === "master_left") && farewell();
  if (lastWords) screen.after(lastWords);
}

/**
 * @param {string} gid of a room that has refused `join` as `forbidden`
 * @param {string} message of that refusal, translated
 * @param {() => void} joinAgain
 * @param {AbortSignal} signal
 */
export async function showForbidden(gid, message, joinAgain, signal) {
  const { result, barred } = await session.requestUntilServed("room.peek", { gid }, signal);
  if (signal.aborted) return;
  if (result && !barred) {
    // Someone who was removed while away is refused once, so that they hear of it.
    const remedy = roomTemplate("join-again");
    remedy.onclick = joinAgain;
    find(showProblem(t("You were removed"), message, remedy), "a").classList.remove("primary");
  } else {
    showProblem(barredHeading(barred), message);
  }
}
