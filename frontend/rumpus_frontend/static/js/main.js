/** Starts the session, and shows the page that the address names. */
import { fill, find, ignoreEarlyTaps, onClick } from "../kit.js";
import { codeForm } from "./home/code-form.js";
import { showHome } from "./home/home.js";
import { loadLanguage, t } from "./language.js";
import { navigation } from "./navigation.js";
import { session } from "./net/session.js";
import { keepUpNotifications } from "./notifications/upkeep.js";
import { openOptions } from "./options.js";
import { showLeaderboards } from "./records/leaderboards.js";
import { showRecord } from "./records/record.js";
import { sharedLink } from "./replays/address.js";
import { showReplay, showRoundSoFar } from "./replays/pages.js";
import { visitRoom } from "./room/visit.js";
import { closeDialogs, openDialog, showProblem } from "./screens.js";
import { canSignIn, noteReferrer, showSignIn, signIn } from "./sign-in.js";
import { SITE } from "./site.js";
import { guardTaps } from "./taps.js";
import { frameTemplate, loadShellTemplates } from "./templates.js";

const me = find(document, "#me");
const signInButton = find(document, "#sign-in");
const expiredBanner = find(document, "#expired");
let page = new AbortController();
let onSignInScreen = false;

function endPage() {
  page.abort();
  page = new AbortController();
}

function roomCode() {
  return location.pathname.match(/^\/r\/([^/]+)/i)?.[1];
}

/** @returns {import("./net/session.js").SignInNeeded | null} */
function signInNeeded() {
  // A replay's shared link is all that its holder needs.
  if (location.pathname.startsWith("/replays/") && sharedLink()) return null;
  // An expired sign-in serves only in a room.
  if (session.signInNeeded || !session.expired || roomCode()) return session.signInNeeded;
  return { reason: "expired", redirect: true };
}

/** @param {object | null} [handover] */
function route(handover) {
  // A URL pasted into a tab that is already at its room changes only the fragment, and loads nothing.
  if (credentialsInUrl()) {
    location.reload();
    return;
  }
  endPage();
  const code = roomCode();
  const [, section, name] = location.pathname.split("/");
  const need = signInNeeded();
  onSignInScreen = need !== null;
  drawMasthead();
  if (session.shutOut) fill(showProblem(t("You can't play here"), session.shutOut), { home: false });
  else if (need) showSignIn(need, page.signal);
  else if (code && new URLSearchParams(location.search).has("away")) showRoundSoFar(code, page.signal);
  else if (code) visitRoom(code, page.signal, handover ?? {});
  else if (section === "leaderboards") showLeaderboards(name, page.signal);
  else if (section === "players" && name) showRecord(name, page.signal);
  else if (section === "replays" && name) showReplay(name, page.signal, handover ?? {});
  else if (location.pathname === "/") showHome(page.signal, handover ?? {});
  else showProblem(t("There is no such page"), t("Check the address, or type a room's code."), codeForm());
}

function drawMasthead() {
  const { name, signedIn } = session.identity;
  const loggedIn = session.hasLoggedIn && !session.signInNeeded && !session.shutOut;
  fill(me, { name: loggedIn ? name : "" }).hidden = !loggedIn;
  me.ariaLabel = t("Options for {name}", { name });
  signInButton.hidden = !loggedIn || onSignInScreen || signedIn || !canSignIn();
  expiredBanner.hidden = !loggedIn || onSignInScreen || !session.expired;
}

/** The fragment may hold a device link's code, a recovery token, or the studio's JWT. */
function credentialsInUrl() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const deviceLink = fragment.get("link");
  if (deviceLink) return { link: deviceLink };
  const token = fragment.get("recover");
  if (token) return { token };
  const jwt = fragment.get("jwt");
  if (jwt) return { jwt };
  return null;
}

onClick(me, { options: openOptions });
onClick(signInButton, { signIn });
onClick(expiredBanner, { signIn });
navigation.on("moved", route);

session.events.on("identity", () => {
  if (onSignInScreen || signInNeeded()) route();
  else drawMasthead();
});
session.events.on("jwtlink", noteReferrer);
session.events.on("access", () => {
  // They were opened for another player.
  closeDialogs();
  route();
});
session.on("unauthorized", () => {
  if (onSignInScreen) return;
  // The refusal says to sign in again, so the button for that must be in sight.
  closeDialogs();
  expiredBanner.hidden = false;
  expiredBanner.scrollIntoView({ block: "nearest" });
});
session.events.on("badurl", ({ token }) => {
  endPage();
  if (token) {
    showProblem(t("That link does not work here"), t("It is incomplete, or from another server."));
  } else {
    showProblem(
      t("That link has expired"),
      t("A link works once, for a few minutes. Make a new one on your other device."),
    );
  }
});
session.events.on("displaced", ({ former, recovering }) => {
  const question = fill(frameTemplate("displaced"), { former, name: session.identity.name });
  // Whoever recovers their player has come to stay. A device link may be opened on a friend's phone.
  const usual = find(question, recovering ? "[data-do=share]" : "[data-do=close]");
  usual.classList.add("primary");
  find(question, ".menu").prepend(usual);
  const dialog = ignoreEarlyTaps(openDialog(t("Two players here"), question));
  dialog.classList.add("lasting");
  onClick(question, {
    share: () => {
      session.identity.share();
      dialog.close();
    },
  });
});

/** Finishes what the gateway began, which knew only the browser's language. */
async function translatePage() {
  await loadLanguage();
  // Translators: The link to the home page, for screen readers. {site} is the site's name.
  find(document, ".wordmark").ariaLabel = t("{site} home", { site: SITE.name });
  document.documentElement.removeAttribute("data-language-pending");
}

await Promise.all([translatePage(), loadShellTemplates()]);
guardTaps();
keepUpNotifications();
const credentials = credentialsInUrl();
if (credentials) history.replaceState(null, "", location.pathname + location.search);
session.start(credentials);
route({ invited: credentials !== null });
