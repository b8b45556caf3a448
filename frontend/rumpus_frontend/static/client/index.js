export { Client, Refused } from "./client.js";
