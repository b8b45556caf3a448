import type { Room } from "/static/contract.js";
import type { Fields } from "./fields.js";

export type { Revealed as Result } from "./fields.js";
export type Party = Room<Fields>;
