/** Signing in to the studio's site: the screen that asks for it, and what every "Sign in" button does. */
import { fill, find, ignoreEarlyTaps, onClick } from "../kit.js";
import { t } from "./language.js";
import { notice } from "./messages.js";
import { roomPath } from "./navigation.js";
import { framer } from "./net/framer.js";
import { session } from "./net/session.js";
import { followHeldSeats } from "./room/held-seat.js";
import { closeDialogs, show } from "./screens.js";
import { SITE } from "./site.js";
import { recall, remember } from "./storage.js";
import { frameTemplate } from "./templates.js";
/** @import { SignInNeeded } from "./net/session.js" */

/** A silent framing site may only be slow. It has this much longer before the frame leaves for the login page. */
const LATE_ANSWER_MS = 7000;

/**
 * @param {SignInNeeded["reason"]} reason
 * @returns {string[]} a heading and a message
 */
function wordsFor(reason) {
  return {
    needed: [t("Sign in to play"), t("You need to be signed in here.")],
    unanswered: [
      t("Sign in to play"),
      t("The site has not yet said who you are. The game goes on as soon as it does."),
    ],
    expired: [t("Your sign-in has expired"), t("Sign in again to go on.")],
    refused: [t("Signing in did not work"), ""],
    signedOut: [t("You are signed out"), ""],
  }[reason];
}

/** @returns {URL | null} the other site whose link opened this page */
function linkingSite() {
  const url = /^https?:/.test(document.referrer) ? new URL(document.referrer) : null;
  return url?.origin === location.origin ? null : url;
}

/**
 * A site with no login page sends its users here by a link, and they sign in again by going back to it.
 * Anyone can make a link, so only one whose JWT was accepted counts.
 */
export function noteReferrer() {
  const site = linkingSite();
  if (site) remember("sessionStorage", "referrer", { url: site.href });
}

/** @returns {string} where the player can sign in, or "" */
function signInUrl() {
  // In a frame the referrer is the page around it.
  if (!SITE.loginUrl) return framer.present ? "" : (recall("sessionStorage", "referrer")?.url ?? "");
  const url = new URL(SITE.loginUrl);
  // The site sends the player back to `return_to`, with `#jwt=` added.
  url.searchParams.set("return_to", location.origin + location.pathname + location.search);
  // The site's own session has outlived the sign-out here, and may be another person's. The name is OpenID's.
  if (session.signedOut) url.searchParams.set("prompt", "login");
  return url.href;
}

export function canSignIn() {
  return SITE.accounts && (framer.present || signInUrl() !== "");
}

export async function signIn() {
  let url = signInUrl();
  if (framer.present) {
    const jwt = await framer.ask({ interactive: true });
    if (jwt && (await session.signInWith(jwt))) return;
    // A site that knows the messages, and is silent now, is showing a form of its own.
    if (jwt === null && framer.hasAnswered) url = "";
  }
  if (url) location.assign(url);
  else if (framer.present) notice(t("Sign in on the page around this game, and then try again."));
  else notice(t("Open the game again from the site or app where you have your account."));
}

/**
 * @param {SignInNeeded} need
 * @param {AbortSignal} signal aborted when the player moves on
 */
export function showSignIn({ reason, message, redirect }, signal) {
  if (redirect && SITE.loginUrl && !framer.hasAnswered) {
    const timer = setTimeout(() => location.assign(signInUrl()), framer.present ? LATE_ANSWER_MS : 0);
    signal.addEventListener("abort", () => clearTimeout(timer));
  }
  const [heading, usualMessage] = wordsFor(reason);
  // The link's JWT may only be stale. Its site is named, since nothing shows it to be the studio's.
  const back = reason === "refused" && !canSignIn() ? linkingSite() : null;
  const screen = fill(frameTemplate("sign-in"), {
    heading,
    message: message ?? usualMessage,
    explained: Boolean(message ?? usualMessage),
    signIn: reason === "expired" ? t("Sign in again") : t("Sign in"),
    possible: canSignIn(),
    impossible: !canSignIn() && !back,
    // Translators: {site} is an address, such as example.org.
    back: back ? t("Back to {site}", { site: back.host }) : false,
    guests: SITE.guests,
  });
  find(screen, "img", HTMLImageElement).src = SITE.logo;
  if (back) find(screen, "[data-slot=back]", HTMLAnchorElement).href = back.href;
  onClick(screen, { signIn, guest: () => session.playAsGuest() });
  if (session.expired && !session.signInNeeded) {
    // The way back arrives late, above the last button.
    ignoreEarlyTaps(screen);
    followHeldSeats(([latest]) => {
      fill(screen, { held: Boolean(latest) });
      if (latest) find(screen, "[data-slot=held]", HTMLAnchorElement).href = roomPath(latest.gid);
    }, signal);
  }
  closeDialogs();
  show(screen, heading);
}
