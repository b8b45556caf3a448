/** Clients for the tests, and ways to ask the server what it believes. test_js_client.py starts the server. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import Ws from "ws";
import { Client, Refused } from "../../../frontend/rumpus_frontend/static/client/index.js";

const WAIT_MS = 20_000;
const BaseSocket = process.env.SOCKET === "ws" ? Ws : WebSocket;

/** A client that is closed when the test ends. It has `sockets`, and `sent`, which lists its requests' types. */
export function newClient(t, options = {}) {
  const sockets = [];
  const sent = [];
  class Socket extends BaseSocket {
    constructor(url) {
      super(url);
      sockets.push(this);
    }

    send(frame) {
      sent.push(JSON.parse(frame).type);
      super.send(frame);
    }
  }
  const client = new Client(process.env.SERVER_URL, { WebSocket: Socket, ...options });
  t.after(() => client.close());
  return Object.assign(client, { sockets, sent });
}

export function connected(t, options) {
  return newClient(t, options).connect();
}

/** Loses the client's socket, and whatever was on its way to the client. */
export function cut(client) {
  const socket = client.sockets.at(-1);
  if (!socket) return;
  socket.onmessage = null;
  socket.close();
}

/** Resolves to the code with which the promise is refused. */
export async function refusalOf(promise) {
  const error = await promise.then(
    () => assert.fail("It was not refused."),
    (error) => error,
  );
  assert.ok(error instanceof Refused, error);
  return error.error;
}

/** Waits until `read` gives `expected`. */
export async function eventually(read, expected, what) {
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    try {
      assert.deepEqual(await read(), expected);
      return;
    } catch (error) {
      if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause: error });
    }
    await sleep(20);
  }
}

/** The server's view of this client's player in a room. */
export async function seatOf(client, gid) {
  const { seat, devices } = await client.requestUntilServed("room.peek", { gid });
  return { seat, devices };
}

/**
 * Whether the server has a seek of this player's for minesweeper with these properties. It asks by searching
 * from another device, and then drops that device's socket, which leaves any other's seek as it was.
 */
export async function isSeeking(t, token, properties) {
  const device = await connected(t, { token });
  const reply = await device.request("search", { game: "minesweeper", properties });
  device.close();
  assert.ok(reply.result, reply.message);
  return reply.elsewhere;
}

let lastWish = 0;

/** Minesweeper properties that no other test in this process searches for. */
export function ownProperties() {
  lastWish++;
  return { xCount: 100, yCount: 100, mineCount: lastWish };
}
