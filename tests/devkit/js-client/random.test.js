/**
 * Calls in a random order, most of them within one tick. Whatever the order, every call must settle, the last
 * must win, and the server must agree with the client. `SEED=17` runs one seed, and `SEEDS=500` runs more.
 * A seed fixes the calls and the pauses, but not the server's timing.
 */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Refused } from "../../../frontend/rumpus_frontend/static/client/index.js";
import { connected, cut, eventually, isSeeking, newClient, ownProperties, seatOf } from "./support.js";

const BURSTS = 6;
const CALLS_IN_A_BURST = 6;
const PAUSES = ["none", "none", "none", "microtask", 0, 5, 50];
/** A lost socket clears away much that a client may have left wrong, so only some bursts lose one. */
const SOCKET_ACTIONS = ["connect", "close", "cut", "reconnect"];
const { SEED, SEEDS = 32 } = process.env;
const seeds = SEED ? [Number(SEED)] : Array.from({ length: Number(SEEDS) }, (_, index) => index + 1);

/** Returns a function that picks from a list, by the Park-Miller generator. */
function picker(seed) {
  const modulus = 2 ** 31 - 1;
  let state = (seed * 2_654_435_761) % modulus;
  return (list) => {
    state = (state * 48_271) % modulus;
    return list[Math.floor((state / modulus) * list.length)];
  };
}

/** Makes calls on a client, and keeps what each should come to. */
class Caller {
  calls = [];
  rooms = [];
  chats = [];
  listeners = [];
  closed = false;
  /** The last `join` or `create`, unless something has called it off. */
  wantedRoom = null;
  /** A `join` that is aborted before it is sent leaves the client in the room before. */
  earlierRoomMayRemain = false;
  /** The last `search`, unless something has called it off. */
  wantedSearch = null;

  constructor(client, gids, pick) {
    Object.assign(this, { client, gids, pick, properties: ownProperties() });
  }

  track(promise, extra) {
    const call = { settled: false, ...extra };
    promise.then(
      (value) => Object.assign(call, { settled: true, value }),
      (error) => Object.assign(call, { settled: true, error }),
    );
    this.calls.push(call);
    return call;
  }

  enter(promise, controller) {
    const call = this.track(promise, { controller });
    promise.then(
      (room) => this.rooms.push(room),
      () => {},
    );
    if (!this.closed) this.wantedRoom = call;
    this.earlierRoomMayRemain = false;
  }

  /** This is usually the newest room, and sometimes one that has closed. */
  someRoom() {
    return this.pick([this.rooms.at(-1), this.rooms.at(-1), this.pick(this.rooms)]);
  }

  actions = {
    connect: () => {
      this.closed = false;
      this.track(this.client.connect());
    },
    close: () => {
      Object.assign(this, { closed: true, wantedRoom: null, wantedSearch: null });
      this.client.close();
    },
    cut: () => cut(this.client),
    reconnect: () => this.client.reconnect(),
    create: () => this.enter(this.client.create("minesweeper")),
    join: () => {
      const controller = new AbortController();
      this.enter(this.client.join(this.pick(this.gids), { signal: controller.signal }), controller);
    },
    search: () => {
      const controller = new AbortController();
      const call = this.track(this.client.search("minesweeper", this.properties, controller.signal), {
        controller,
      });
      if (!this.closed) this.wantedSearch = call;
    },
    abort: () => {
      const call = this.pick(this.calls.filter(({ controller }) => controller).slice(-3));
      if (call === this.wantedRoom) {
        this.wantedRoom = null;
        this.earlierRoomMayRemain = !call.settled;
      }
      if (call === this.wantedSearch) this.wantedSearch = null;
      call?.controller.abort();
    },
    leave: () => {
      const room = this.someRoom();
      if (!room) return;
      if (room === this.wantedRoom?.value) this.wantedRoom = null;
      this.track(room.leave());
    },
    rejoin: () => {
      const room = this.someRoom();
      if (room) this.track(room.rejoin());
    },
    chat: () => {
      const room = this.someRoom();
      const text = `line ${this.chats.length}`;
      if (room) this.chats.push(this.track(room.request("chat", { text }), { text, gid: room.gid }));
    },
    subscribe: () => {
      const listener = { subscribed: true, heardLate: false };
      listener.unsubscribe = this.someRoom()?.subscribe(() => {
        if (!listener.subscribed) listener.heardLate = true;
      });
      this.listeners.push(listener);
    },
    unsubscribe: () => {
      const listener = this.pick(this.listeners);
      if (!listener) return;
      listener.unsubscribe?.();
      listener.subscribed = false;
    },
  };
}

/** Waits for every call to settle, and checks that the last has won and that the server agrees. */
async function checkAgreement(t, caller, observer) {
  const { calls, wantedRoom, wantedSearch, properties } = caller;
  const waiting = () => calls.filter((call) => !call.settled && call !== wantedSearch).length;
  await eventually(waiting, 0, "every call to settle");
  for (const { error } of calls) assert.ok(!error || error instanceof Refused, error);
  assert.ifError(wantedRoom?.error);

  // Replies come in order, so after this one any aborted `join` has been answered.
  if (caller.earlierRoomMayRemain) await caller.client.requestAtLeastOnce("games");
  const room = caller.earlierRoomMayRemain
    ? caller.rooms.find((each) => !each.closed.aborted)
    : wantedRoom?.value;
  const strays = caller.rooms.filter((each) => each !== room && !each.closed.aborted);
  assert.equal(strays.length, 0);
  if (room) assert.deepEqual(await room.request("chat", { text: "check" }), { result: true });
  for (const gid of caller.gids) {
    const devices = async () => (await seatOf(observer, gid)).devices;
    await eventually(devices, room?.gid === gid ? 1 : 0, `the server to agree about ${gid}`);
  }
  const seeking = () => isSeeking(t, observer.token, properties);
  await eventually(seeking, wantedSearch !== null, "the server to agree about the search");
}

async function run(t, seed) {
  const pick = picker(seed);
  const hosts = [];
  const said = [];
  for (let count = 0; count < 2; count++) {
    const room = await (await connected(t)).create("minesweeper");
    room.on("said", ({ text }) => said.push(text));
    hosts.push(room);
  }
  const gids = hosts.map(({ gid }) => gid);
  const observer = await connected(t);
  const caller = new Caller(newClient(t, { token: observer.token }), gids, pick);
  const everyAction = [...Object.keys(caller.actions), "join", "abort"];
  const calmActions = everyAction.filter((name) => !SOCKET_ACTIONS.includes(name));

  for (let burst = 0; burst < BURSTS; burst++) {
    const names = pick([everyAction, calmActions]);
    for (let count = 0; count < CALLS_IN_A_BURST; count++) {
      caller.actions[pick(names)]();
      const pause = pick(PAUSES);
      if (pause === "microtask") await null;
      else if (pause !== "none") await sleep(pause);
    }
    caller.actions.connect();
    await checkAgreement(t, caller, observer);
    assert.equal(caller.calls.at(-1).value, caller.client);
  }

  // Once a host's own request is answered, it has heard all that was said before.
  for (const host of hosts) await host.request("signal", { value: 0 });
  for (const { text, gid, value } of caller.chats.filter(({ gid }) => gids.includes(gid))) {
    const times = said.filter((each) => each === text).length;
    assert.ok(value.result ? times === 1 : times <= 1, `"${text}" was said ${times} times in ${gid}`);
  }
  assert.ok(caller.listeners.every(({ heardLate }) => !heardLate));

  if (caller.wantedSearch) {
    const { gid } = await (await connected(t)).search("minesweeper", caller.properties);
    await eventually(() => caller.wantedSearch.value?.gid, gid, "the last search to be matched");
  }
}

describe("random orders", { concurrency: 8 }, () => {
  for (const seed of seeds) test(`seed ${seed}`, (t) => run(t, seed));
});
