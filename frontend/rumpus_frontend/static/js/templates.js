/** The shell's templates, one file for each part of it. */
import { loadTemplates } from "../kit.js";

/** @param {string} name */
const load = (name) => loadTemplates(new URL(`../templates/${name}.html`, import.meta.url));

export const [frameTemplate, homeTemplate, roomTemplate] = await Promise.all([load("frame"), load("home"), load("room")]);
