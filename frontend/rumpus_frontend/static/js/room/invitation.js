/** Shows a URL with its QR code: the invitation to a room, or a device link, which signs in another device. */
import { fill, find, onClick } from "../../kit.js";
import { shellTexts } from "../../texts.js";
import { bestLanguage, languages, t, tn } from "../language.js";
import { session } from "../net/session.js";
import { openDialog } from "../screens.js";
import { listingSwitch } from "../tables/listing-switch.js";
import { roomTemplate } from "../templates.js";
import { offerCopying } from "../url-field.js";
/** @import { Reply, Room } from "../../contract.js" */

/** The blank margin that scanners need, in modules. */
const QUIET_ZONE = 4;

/** The server's answer for each room, asked once however many panels show it. @type {WeakMap<Room, Reply>} */
const invitations = new WeakMap();

/** @param {import("./live-room.js").LiveRoom} room */
export function invitation(room) {
  // A matched room's code is too long to read out, so it is shared by its URL alone.
  const panel = fill(urlPanel(), { code: room.gid, hasCode: !room.state.matched });
  panel.append(listingSwitch(room));
  // A game may put the panel among its own texts, which can be in another language.
  shellTexts.setLanguageOf(panel);
  const known = invitations.get(room);
  if (known) return showUrl(panel, known);

  session.requestUntilServed("invite", { gid: room.gid }, room.closed).then((reply) => {
    // A television's link is typed, and not pasted into a chat.
    const shown = reply.result && !room.tv ? { ...reply, url: withPreviewLanguage(reply.url) } : reply;
    showUrl(panel, shown);
    if (reply.result) invitations.set(room, shown);
  });
  return panel;
}

/**
 * A chat app fetches a link's preview without saying who will read it, so the link names the inviter's language.
 * @param {string} link
 */
function withPreviewLanguage(link) {
  if (bestLanguage === languages[0]) return link;
  const url = new URL(link);
  url.searchParams.set("preview", bestLanguage);
  return url.href;
}

/** The inviter's language is for the preview alone, and must not be passed on with the address. */
export function dropPreviewLanguage() {
  const url = new URL(location.href);
  if (!url.searchParams.has("preview")) return;
  // `searchParams.delete` would turn `?tv` into `?tv=`.
  const parameters = url.search.slice(1).split("&");
  url.search = parameters.filter((each) => each.split("=")[0] !== "preview").join("&");
  history.replaceState(history.state, "", url);
}

/** @param {Room<{}>} room */
export function openDeviceLink(room) {
  const content = fill(roomTemplate("device-link"), { name: session.identity.name });
  const panel = fill(urlPanel(), { hasCode: false });
  let timer = 0;
  const renew = async () => {
    const reply = await session.request("linkdevice", { gid: room.gid });
    showUrl(panel, reply);
    if (!reply.result) return;
    panel.hidden = false;
    const minutes = Math.ceil(reply.expiresIn / 60);
    fill(content, {
      // Translators: "It" is a link, and "min" is short for minutes.
      expiry: tn(
        "It works once, in the next {count} min.",
        "It works once, in the next {count} min.",
        minutes,
      ),
    });
    clearTimeout(timer);
    timer = setTimeout(() => {
      panel.hidden = true;
      fill(content, { expiry: t("The link has expired.") });
    }, reply.expiresIn * 1000);
  };
  find(content, ".panel").replaceWith(panel);
  onClick(content, { renew });
  openDialog(t("Use another device"), content);
  renew();
}

function urlPanel() {
  return offerCopying(roomTemplate("invitation"));
}

/**
 * @param {HTMLElement} panel
 * @param {Reply} reply to `invite` or `linkdevice`
 */
function showUrl(panel, reply) {
  const { result, url, qr, reachable } = reply;
  find(panel, ".error").textContent = result ? "" : t(reply);
  if (!result) return panel;
  find(panel, "input", HTMLInputElement).value = url;
  const rows = /** @type {string[]} */ (qr);
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`),
  );
  const side = rows.length + 2 * QUIET_ZONE;
  find(panel, ".qr", SVGElement).setAttribute("viewBox", `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`);
  find(panel, ".qr path", SVGElement).setAttribute("d", runs.join(""));
  return fill(panel, { unreachable: !reachable });
}
