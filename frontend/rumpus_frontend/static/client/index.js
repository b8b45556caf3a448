export { Client } from "./client.js";
export { Refused } from "./refusals.js";
