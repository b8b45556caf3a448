/** What every page does for notifications: it keeps the subscription right, and answers the service worker. */
import { followLink } from "../navigation.js";
import { session } from "../net/session.js";
import { browserHasPush, isOn, subscribe, subscriber, turnOff } from "./subscription.js";
import { saveWording } from "./wording.js";

export function keepUpNotifications() {
  if (!browserHasPush) return;
  // The language may have changed.
  if (subscriber()) saveWording();
  let player = session.identity.uid;
  let renewed = false;

  session.events.on("identity", async () => {
    player = session.identity.uid;
    const last = subscriber();
    if (last?.guest && last.uid !== session.identity.ofBrowser().uid) {
      turnOff();
    } else if (isOn() && !renewed && parent === window) {
      renewed = true;
      const failure = await subscribe();
      renewed = !failure;
    }
  });
  session.events.on("access", () => {
    if (session.signedOut && subscriber()?.uid === player) turnOff();
  });

  if (parent !== window) return;
  // After a tap on a notification, the worker asks each tab where it is, and sends one to the room.
  navigator.serviceWorker.onmessage = ({ data, ports }) => {
    const mayGo = isOn() && !document.documentElement.hasAttribute("data-tv");
    if (!data.open) ports[0].postMessage(mayGo ? location.pathname : "");
    else if (data.open !== location.pathname) followLink(data.open);
  };
}
