/** Fetches a replay that may not be there yet, and says why there is none. */
import { Refused } from "../../client/index.js";
import { t } from "../language.js";
import { framer } from "../net/framer.js";
import { session } from "../net/session.js";
import { showProblem, showRefusal } from "../screens.js";

/** The waits between tries. A round that has only just ended is still on its way to the database. */
const RETRIES_MS = [500, 1000, 1500, 2000, 3000];

/**
 * @template Answer
 * @param {() => Promise<Answer>} ask
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>} rejects as `ask` last did
 */
export async function fetchPatiently(ask, signal) {
  // Someone who cannot sign in has come this far only with a shared link.
  if (!session.signInNeeded) await session.ready();
  let renewed = false;
  for (const wait of RETRIES_MS) {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof Refused) || error.reason || signal.aborted) throw error;
      if (error.error === "unauthorized" && framer.hasAnswered && !renewed) {
        // The token has expired while its socket stayed open, and the framing site can renew it unseen.
        renewed = true;
        await session.logInAgain();
      } else if (error.error === "not_found" || error.error === "unavailable") {
        await new Promise((resolve) => setTimeout(resolve, wait));
      } else throw error;
    }
  }
  return ask();
}

/**
 * @param {unknown} error from `fetchPatiently`
 * @param {string} unknown what to say if the server does not say why there is no replay
 * @param {HTMLElement} [remedy]
 */
export function showNoReplay(error, unknown, remedy) {
  if (!(error instanceof Refused)) throw error;
  if (error.error === "unauthorized") session.requireSignIn({ reason: "expired" });
  else if (error.reason) showProblem(t("This round has no replay"), t(error), remedy);
  else if (error.error === "not_found") showProblem(t("There is no replay here"), unknown, remedy);
  else showRefusal(t("No replay just now"), error, remedy);
}
