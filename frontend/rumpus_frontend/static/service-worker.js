/** Shows a notification of a turn, and opens its room. It handles no fetch, so no page is ever stale. */

/** @typedef {{gid: string, game: string, title: string}} Turn */

const ANSWER_MS = 500;

/** It serves until js/notifications/wording.js has saved the same in the player's language. */
const ENGLISH = {
  lang: "en",
  dir: /** @type {NotificationDirection} */ ("ltr"),
  heading: "Your turn",
  /** By game. @type {Record<string, string>} */
  bodies: {},
  /** For a game that has been installed since. */
  pattern: "It is your turn in {game}.",
};

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

worker.addEventListener("install", () => worker.skipWaiting());

// A browser may end the subscription of a worker that shows nothing for a push.
worker.addEventListener("push", (event) => event.waitUntil(show(event.data?.json())));

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openRoom(event.notification.tag));
});

/** @param {Turn} turn */
async function show({ gid, game, title }) {
  const { lang, dir, heading, bodies, pattern } = await savedWording();
  // The isolates keep a title from reordering the sentence.
  const body = Object.hasOwn(bodies, game)
    ? bodies[game]
    : pattern.replaceAll("{game}", () => `\u2068${title}\u2069`);
  // With its room as the tag, a notification replaces the last one for that room.
  const options = { body, lang, dir, tag: gid, renotify: true, icon: "/app-icon" };
  return worker.registration.showNotification(heading, options);
}

/** @returns {Promise<typeof ENGLISH>} */
async function savedWording() {
  try {
    const saved = await caches.match("/notification-wording", { cacheName: "rumpus" });
    const wording = await saved?.json();
    return wording?.version === 1 ? wording : ENGLISH;
  } catch {
    return ENGLISH;
  }
}

/**
 * An open tab is better than a new one, since a player who has signed in is known only to their tab.
 * @param {string} gid
 */
async function openRoom(gid) {
  const path = pathOf(gid);
  const tabs = await allTabs();
  const answers = await Promise.all(tabs.map(ask));
  const inRoom = answers.indexOf(path);
  const tab = tabs[inRoom >= 0 ? inRoom : answers.findIndex(Boolean)];
  if (!tab) return worker.clients.openWindow(path);
  tab.postMessage({ open: path });
  return tab.focus();
}

function allTabs() {
  return worker.clients.matchAll({ type: "window", includeUncontrolled: true });
}

/** @param {string} gid */
function pathOf(gid) {
  return `/r/${encodeURIComponent(gid)}`;
}

/**
 * A tab's `url` is only the one that it was loaded with.
 * @param {WindowClient} tab
 * @returns {Promise<string>} the path that it shows, or nothing if it is another player's or does not answer
 */
function ask(tab) {
  const { port1, port2 } = new MessageChannel();
  tab.postMessage({}, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    setTimeout(resolve, ANSWER_MS, "");
  });
}
