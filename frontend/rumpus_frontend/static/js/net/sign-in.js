/** Getting a JWT from the studio's site: from the page that frames this one, or by going to sign in. */
import { SITE } from "../site.js";

const ANSWER_MS = 3000;

/**
 * Only the sites in RUMPUS_FRAME_ANCESTORS can be this page's parent, so its word is taken.
 * @returns {Promise<string | null>}
 */
export function askFramer() {
  if (parent === window || !SITE.accounts) return Promise.resolve(null);
  const done = new AbortController();
  return new Promise((resolve) => {
    const hear = (/** @type {MessageEvent} */ { source, data }) => {
      if (source === parent && data?.type === "rumpus.jwt") resolve(data.jwt);
    };
    addEventListener("message", hear, { signal: done.signal });
    parent.postMessage({ type: "rumpus.signin" }, "*");
    setTimeout(resolve, ANSWER_MS, null);
  }).finally(() => done.abort());
}

/** The site sends the player back to `return_to`, with `#jwt=` added. */
export function goToSignIn() {
  const url = new URL(SITE.loginUrl);
  url.searchParams.set("return_to", location.origin + location.pathname + location.search);
  location.assign(url);
}
