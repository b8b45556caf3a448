/** Calls that follow each other within one tick, as React's StrictMode makes them. */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  connected,
  cut,
  eventually,
  isSeeking,
  newClient,
  ownProperties,
  refusalOf,
  seatOf,
} from "./support.js";

const SEATED = { seat: "held", devices: 1 };
const AWAY = { seat: "held", devices: 0 };
const GONE = { seat: "free", devices: 0 };

/** Ann, and a room that stays open because its host is in it. */
async function annAndRoom(t) {
  const host = await (await connected(t)).create("minesweeper");
  return { ann: await connected(t), host, gid: host.gid };
}

/** Resolves once the server has the seek. It gives the search's promise inside an object. */
function queued(client, properties, signal) {
  return new Promise((resolve) => {
    const match = client.findMatch("minesweeper", properties, { signal, onQueued: () => resolve({ match }) });
  });
}

test("connect, close, connect", async (t) => {
  const ann = newClient(t);
  const first = refusalOf(ann.connect());
  ann.close();
  await Promise.all([ann.connect(), ann.connect()]);
  assert.equal(await first, "disconnected");
  assert.ok((await ann.request("games")).result);
});

test("a closed client comes back as the same player, and tells of no outage", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const { uid } = ann;
  const outages = [];
  ann.on("outage", (text) => outages.push(text));
  const before = await ann.join(gid);
  ann.close();
  const refused = refusalOf(ann.join(gid));
  const [, after] = await Promise.all([ann.connect(), ann.join(gid)]);
  assert.equal(await refused, "disconnected");
  assert.deepEqual([ann.uid, before.closed.aborted, after.closed.aborted, outages], [uid, true, false, []]);
});

test("close ends all that is waiting", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const calls = [ann.search("tictactoe"), ann.join(gid), ann.create("tictactoe")].map(refusalOf);
  const served = ann.requestUntilServed("games");
  ann.close();
  await ann.connect();
  assert.deepEqual(await Promise.all(calls), ["disconnected", "disconnected", "disconnected"]);
  assert.equal((await served).error, "disconnected");
});

test("search, abort, search", async (t) => {
  const [ann, bob] = [await connected(t), await connected(t)];
  const controller = new AbortController();
  const first = refusalOf(ann.search("tictactoe", {}, controller.signal));
  controller.abort();
  const rooms = await Promise.all([ann.search("tictactoe"), bob.search("tictactoe")]);
  assert.equal(await first, "stale");
  assert.equal(rooms[0].gid, rooms[1].gid);
});

test("abort, search, when the server has the first search", async (t) => {
  const [ann, bob] = [await connected(t), await connected(t)];
  const properties = ownProperties();
  const controller = new AbortController();
  const first = refusalOf((await queued(ann, properties, controller.signal)).match);
  controller.abort();
  const rooms = await Promise.all([ann, bob].map((each) => each.search("minesweeper", properties)));
  assert.equal(await first, "stale");
  assert.equal(rooms[0].gid, rooms[1].gid);
});

test("a search that is refused still ends the one that it replaced", async (t) => {
  const ann = await connected(t);
  const properties = ownProperties();
  const first = refusalOf((await queued(ann, properties)).match);
  assert.equal(await refusalOf(ann.search("no-such-game")), "not_found");
  assert.equal(await first, "stale");
  assert.equal(await isSeeking(t, ann.token, properties), false);
});

test("a search with an aborted signal leaves the one under way alone", async (t) => {
  const [ann, bob] = [await connected(t), await connected(t)];
  const properties = ownProperties();
  const { match } = await queued(ann, properties);
  assert.equal(await refusalOf(ann.search("tictactoe", {}, AbortSignal.abort())), "stale");
  assert.equal(await bob.findMatch("minesweeper", properties), await match);
});

test("join, abort, join", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const controller = new AbortController();
  const first = refusalOf(ann.join(gid, { signal: controller.signal }));
  controller.abort();
  const room = await ann.join(gid);
  assert.equal(await first, "stale");
  assert.ok((await room.request("chat", { text: "hello" })).result);
  assert.equal(ann.sockets.length, 1);
});

test("leave, join", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const first = await ann.join(gid);
  const [left, second] = await Promise.all([first.leave(), ann.join(gid)]);
  assert.ok(left.result);
  assert.ok((await second.request("chat", { text: "hello" })).result);
  assert.deepEqual(await seatOf(ann, gid), SEATED);
});

test("join, join, and a late leave of the first room", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const first = await ann.join(gid);
  await ann.join(gid);
  assert.equal((await first.leave()).result, false);
  assert.deepEqual(await seatOf(ann, gid), SEATED);
});

for (const lost of [false, true]) {
  test(`leave, join another room${lost ? ", with the socket lost" : ""}`, async (t) => {
    const { ann, gid } = await annAndRoom(t);
    const other = (await ann.request("newgame", { game: "minesweeper" })).gid;
    const room = await ann.join(gid);
    if (lost) cut(ann);
    const [left] = await Promise.all([room.leave(), ann.join(other)]);
    assert.ok(left.result);
    assert.deepEqual(await seatOf(ann, gid), GONE);
    assert.equal((await seatOf(ann, other)).seat, "held");
  });
}

test("request, request, join another room", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const other = (await ann.request("newgame", { game: "minesweeper" })).gid;
  const room = await ann.join(gid);
  const replies = ["one", "two"].map((text) => room.request("chat", { text }));
  await ann.join(other);
  assert.deepEqual(await Promise.all(replies), [{ result: true }, { result: true }]);
});

test("leave, close", async (t) => {
  const { ann, host, gid } = await annAndRoom(t);
  const room = await ann.join(gid);
  await eventually(() => host.state.players.length, 2, "Ann to arrive");
  room.leave();
  ann.close();
  await eventually(() => host.state.players.length, 1, "Ann's seat to be given up");
});

test("leave, rejoin", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const room = await ann.join(gid);
  await Promise.all([room.leave(), room.rejoin()]);
  assert.deepEqual(await seatOf(ann, gid), GONE);
});

test("create, join", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const [created, room] = await Promise.all([refusalOf(ann.create("tictactoe")), ann.join(gid)]);
  assert.deepEqual([created, room.closed.aborted], ["stale", false]);
});

for (const lost of [false, true]) {
  test(`a refused join leaves the room working${lost ? ", with the socket lost" : ""}`, async (t) => {
    const { ann, host, gid } = await annAndRoom(t);
    const full = (await (await connected(t)).create("tictactoe", { bot: "easy" })).gid;
    const room = await ann.join(gid);
    const said = [];
    room.on("said", ({ text }) => said.push(text));
    if (lost) cut(ann);
    assert.equal(await refusalOf(ann.join("CCCCCC")), "not_found");
    if (lost) cut(ann);
    const before = room.request("chat", { text: "before" });
    const refused = refusalOf(ann.join(full));
    const after = room.request("chat", { text: "after" });
    assert.deepEqual(
      [await refused, await before, await after],
      ["full", { result: true }, { result: true }],
    );
    await host.request("chat", { text: "welcome" });
    await eventually(() => said, ["before", "after", "welcome"], "Ann to hear the room");
    assert.deepEqual([room.closed.aborted, await seatOf(ann, gid)], [false, SEATED]);
  });
}

test("join, abort, and a refused join leave the room working", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const room = await ann.join(gid);
  const controller = new AbortController();
  const first = refusalOf(ann.join("CCCCCC", { signal: controller.signal }));
  controller.abort();
  assert.deepEqual([await refusalOf(ann.join("CCCCCC")), await first], ["not_found", "stale"]);
  assert.ok((await room.request("chat", { text: "hello" })).result);
});

test("join the same room again, leave the first", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const first = await ann.join(gid);
  const [, left] = await Promise.all([ann.join(gid), first.leave()]);
  assert.deepEqual([left.result, first.closed.aborted, await seatOf(ann, gid)], [false, true, SEATED]);
});

test("close, and then each way into a room", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  ann.close();
  const calls = [ann.search("tictactoe"), ann.findMatch("tictactoe"), ann.create("tictactoe"), ann.join(gid)];
  assert.deepEqual(await Promise.all(calls.map(refusalOf)), Array(4).fill("disconnected"));
});

test("a refused join does not keep the socket in a room that was stepped out of", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const controller = new AbortController();
  await ann.join(gid, { signal: controller.signal });
  const refused = refusalOf(ann.join("CCCCCC"));
  controller.abort();
  assert.equal(await refused, "not_found");
  await eventually(() => seatOf(ann, gid), AWAY, "Ann to be away");
});

test("a request that follows a refused join is answered", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  await ann.join(gid);
  await refusalOf(ann.join("CCCCCC"));
  assert.ok((await ann.request("games")).result);
});

test("abort, create makes one room", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const controller = new AbortController();
  await ann.join(gid, { signal: controller.signal });
  controller.abort();
  await ann.create("tictactoe");
  assert.equal(ann.sent.filter((type) => type === "newgame").length, 1);
  await eventually(() => seatOf(ann, gid), AWAY, "Ann to be away");
});

test("a spectator takes a seat, with the socket lost", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const room = await ann.join(gid, { watch: true });
  const seated = room.rejoin({ watch: false });
  cut(ann);
  assert.ok((await seated).result);
  await eventually(() => room.state.watching, false, "Ann to be seated");
});

test("many waiting connects make Node warn of no leak", async (t) => {
  const warn = t.mock.method(process, "emitWarning", () => {});
  const ann = newClient(t);
  await Promise.all(Array.from({ length: 20 }, () => ann.connect()));
  const warnings = warn.mock.calls.map((call) => call.arguments[0].name);
  assert.ok(!warnings.includes("MaxListenersExceededWarning"));
});

test("subscribe, unsubscribe, subscribe, with one listener", async (t) => {
  const { ann, host, gid } = await annAndRoom(t);
  const counts = [];
  const listener = ({ players }) => counts.push(players.length);
  const unsubscribe = host.subscribe(listener);
  unsubscribe();
  host.subscribe(listener);
  unsubscribe();
  await ann.join(gid);
  await eventually(() => counts.slice(0, 3), [1, 1, 2], "the listener to hear of Ann");
});

test("a handler of roomclosed connects and joins again", async (t) => {
  const { ann, gid } = await annAndRoom(t);
  const room = await ann.join(gid);
  const again = new Promise((resolve) => {
    room.on("roomclosed", () => resolve(Promise.all([ann.connect(), ann.join(gid)])));
  });
  ann.close();
  await again;
  await eventually(() => seatOf(ann, gid), SEATED, "Ann to be back");
});

test("a request whose socket is lost is sent again for the same player, and never for another", async (t) => {
  let credentials = { name: "Ann" };
  const client = await connected(t, { login: (attempt) => attempt(credentials) });
  const renameThroughALoss = (name) => {
    const reply = client.requestAtLeastOnce("setname", { name });
    cut(client);
    return reply;
  };
  credentials = { token: client.token };
  assert.equal((await renameThroughALoss("Anna")).name, "Anna");

  credentials = { name: "Cat" };
  const sentBefore = client.sent.length;
  assert.equal((await renameThroughALoss("Annie")).error, "disconnected");
  assert.deepEqual([client.name, client.sent.slice(sentBefore)], ["Cat", ["setname", "login"]]);
});
