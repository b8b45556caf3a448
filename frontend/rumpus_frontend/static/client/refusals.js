/** The refusals that the client makes itself, and the error that carries any refusal. */
/** @import { Reply } from "./index.js" */

/**
 * `rumpus translate` finds the messages that are given to this function.
 * @param {string} error
 * @param {string} message
 * @returns {Reply}
 */
export function refusal(error, message) {
  return { result: false, error, message };
}

export const DISCONNECTED = refusal("disconnected", "Not connected just now. Try again in a moment.");
export const RECONNECTING = refusal("disconnected", "Reconnecting…");
export const ROOM_CLOSED = refusal("disconnected", "This room is closed.");
export const SEARCH_ENDED = refusal("stale", "The search has ended.");
export const NOT_STARTED = refusal("stale", "The game could not be started. Try again later.");
export const JOIN_CANCELLED = refusal("stale", "Joining the room was called off.");
export const UNREACHABLE = refusal("unavailable", "The server cannot be reached just now.");
export const FETCH_CANCELLED = refusal("stale", "The request was called off.");
export const NOT_JSON = refusal("invalid", "The request cannot be written as JSON.");
export const SIGN_IN_FAILED = refusal("unauthorized", "Signing in failed.");
export const SIGNING_IN_AGAIN = refusal("unauthorized", "Signing in failed. Trying again…");

export class Refused extends Error {
  /** @param {Reply} reply */
  constructor({ error = "internal", message, template, values, reason, cause }) {
    super(message, cause === undefined ? {} : { cause });
    this.name = "Refused";
    this.error = error;
    this.template = template;
    this.values = values;
    this.reason = reason;
  }
}

/**
 * Returns a reply that succeeded, and throws any other as `Refused`.
 * @param {Reply} reply
 */
export function accepted(reply) {
  if (!reply.result) throw new Refused(reply);
  return reply;
}
