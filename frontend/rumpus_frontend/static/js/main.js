/** Starts the session, and shows the page that the address names. */
import { fill, find, onClick } from "../kit.js";
import { codeForm } from "./home/code-form.js";
import { showHome } from "./home/home.js";
import { navigation } from "./navigation.js";
import { session } from "./net/session.js";
import { goToSignIn } from "./net/sign-in.js";
import { openOptions } from "./options.js";
import { showLeaderboards } from "./records/leaderboards.js";
import { showRecord } from "./records/record.js";
import { visitRoom } from "./room/visit.js";
import { openDialog, showProblem } from "./screens.js";
import { guardTaps } from "./taps.js";
import { frameTemplate, loadShellTemplates } from "./templates.js";

const me = find(document, "#me");
let page = new AbortController();

function endPage() {
  page.abort();
  page = new AbortController();
}

/** @param {object | null} [handover] */
function route(handover) {
  // A URL pasted into a tab that is already at its room changes only the fragment, and loads nothing.
  if (credentialsInUrl()) {
    location.reload();
    return;
  }
  endPage();
  const code = location.pathname.match(/^\/r\/([^/]+)/i)?.[1];
  const [, section, name] = location.pathname.split("/");
  if (code) visitRoom(code, page.signal, handover ?? {});
  else if (section === "leaderboards") showLeaderboards(name, page.signal);
  else if (section === "players" && name) showRecord(name, page.signal);
  else if (location.pathname === "/") showHome(page.signal, handover ?? {});
  else showProblem("There is no such page", "Check the address, or type a room's code.", codeForm());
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
navigation.on("moved", route);

session.events.on("identity", () => {
  fill(me, { name: session.identity.name }).hidden = false;
});
session.events.on("badurl", ({ token }) => {
  endPage();
  if (token) {
    showProblem("That link does not work here", "It is incomplete, or from another server.");
  } else {
    showProblem(
      "That link has expired",
      "A link works once, for a few minutes. Make a new one on your other device.",
    );
  }
});
session.events.on("signin", () => {
  endPage();
  goToSignIn();
});
session.events.on("displaced", (former) => {
  const question = fill(frameTemplate("displaced"), { former, name: session.identity.name });
  const dialog = openDialog("Two players here", question);
  dialog.classList.add("lasting");
  onClick(question, {
    share: () => {
      session.identity.share();
      dialog.close();
    },
  });
});
session.events.on("shutout", (message) => {
  endPage();
  me.hidden = true;
  fill(showProblem("You can't play here", message), { home: false });
});

await loadShellTemplates();
guardTaps();
const credentials = credentialsInUrl();
if (credentials) history.replaceState(null, "", location.pathname + location.search);
session.start(credentials);
route({ invited: credentials !== null });
