/** This browser's Web Push subscription. It belongs to the one player who last turned notifications on here. */
import { t } from "../language.js";
import { session } from "../net/session.js";
import { forget, recall, remember } from "../storage.js";
import { saveWording } from "./wording.js";

/** @typedef {{uid: string, guest: boolean, key: string}} Subscriber */

export const browserHasPush =
  "serviceWorker" in navigator && "PushManager" in window && "Notification" in window;

/** An iPhone or an iPad has Web Push only in a page that was opened from its Home Screen. */
export const needsHomeScreen =
  isSecureContext && !browserHasPush && "standalone" in navigator && !navigator.standalone;

/** @returns {Subscriber | null} */
export function subscriber() {
  return recall("localStorage", "subscriber");
}

/** A frame may not ask for permission, and a second player is gone with their tab. */
export function mayBeNotified() {
  const { identity } = session;
  const lasts = identity.fromSite || identity.uid === identity.ofBrowser().uid;
  return session.recorded && parent === window && lasts;
}

export function isOn() {
  return (
    browserHasPush && Notification.permission === "granted" && subscriber()?.uid === session.identity.uid
  );
}

/**
 * Call it straight from a click, or Safari does not ask.
 * @returns {Promise<string>} why it failed, or nothing
 */
export async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") {
    return t("This browser has not allowed notifications. You can allow them in its settings for this site.");
  }
  saveWording();
  return subscribe();
}

/**
 * Sending it again mends a subscription that the browser or the server has lost.
 * @returns {Promise<string>} why it failed, or nothing
 */
export async function subscribe() {
  const { uid, fromSite } = session.identity;
  const asked = await session.requestAtLeastOnce("webpush.key");
  if (!asked.result) return t(asked);
  const subscription = await subscribeInBrowser(uid, asked.key).catch(() => null);
  if (!subscription || session.identity.uid !== uid) {
    return t("This browser could not turn notifications on.");
  }
  const reply = await session.requestAtLeastOnce("webpush.subscribe", subscription.toJSON());
  if (!reply.result) return t(reply);
  remember("localStorage", "subscriber", { uid, guest: !fromSite, key: asked.key });
  return "";
}

/** It works for a player who has gone too: the push service then tells the server that the address has. */
export async function turnOff() {
  const isMine = isOn();
  forget("localStorage", "subscriber");
  const subscription = await (await registration())?.pushManager.getSubscription();
  if (isMine && subscription) session.request("webpush.unsubscribe", { endpoint: subscription.endpoint });
  await subscription?.unsubscribe();
}

export function registration() {
  return navigator.serviceWorker.getRegistration();
}

/**
 * @param {string} uid
 * @param {string} key
 */
async function subscribeInBrowser(uid, key) {
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  const existing = await pushManager.getSubscription();
  const last = subscriber();
  if (existing && last?.uid === uid && last.key === key) return existing;
  await existing?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
}
