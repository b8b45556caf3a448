/** This game's translations. */
import { translator } from "/static/kit.js";

export const texts = translator(import.meta.url);
export const { t, tn } = texts;
