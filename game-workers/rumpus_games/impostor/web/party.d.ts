import type { Room } from "/static/contract.js";
import type { Fields } from "./fields.js";

export type { Line, Revealed as Result, WordsRead } from "./fields.js";
export type Options = Fields["properties"];
export type Language = Options["language"];
export type Party = Room<Fields>;
