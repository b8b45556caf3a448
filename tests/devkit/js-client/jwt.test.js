/** A `jwt` function that fails. Node's test runner fails a test that leaves a rejection unhandled. */
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { connected, cut, eventually, newClient, refusalOf } from "./support.js";

function jwtFor(sub, seconds = 600) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const claims = { sub, name: sub, exp: Math.floor(Date.now() / 1000) + seconds };
  const signed = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
  return `${signed}.${createHmac("sha256", process.env.JWT_SECRET).update(signed).digest("base64url")}`;
}

const FAILURES = {
  rejects: () => Promise.reject(new Error("The site is down.")),
  throws: () => assert.fail("The site is down."),
  "returns nothing": () => undefined,
};

/** A `jwt` function that does each of these in turn. */
function inTurn(...steps) {
  return () => steps.shift()();
}

for (const [how, fail] of Object.entries(FAILURES)) {
  test(`one that ${how} at first rejects connect, which can be called again`, async (t) => {
    const ann = newClient(t, { jwt: inTurn(fail, () => jwtFor("Ann")) });
    await assert.rejects(
      ann.connect(),
      ({ error, cause }) => error === "unauthorized" && cause instanceof Error,
    );
    assert.deepEqual(ann.sent, []);
    await ann.connect();
    assert.equal(ann.name, "Ann");
  });

  test(`one that ${how} at a reconnection is asked again, and the room goes on`, async (t) => {
    const work = () => jwtFor("Bob");
    const bob = await connected(t, { jwt: inTurn(work, fail, fail, work) });
    const room = await bob.create("minesweeper");
    const outages = [];
    bob.on("outage", (text) => outages.push(text));
    cut(bob);
    assert.ok((await room.request("chat", { text: "back" })).result);
    assert.deepEqual(outages, ["Reconnecting…", "Signing in failed. Trying again…", ""]);
  });
}

for (const outcome of ["resolve", "reject"]) {
  test(`one that ${outcome}s after its socket has gone does nothing to the next`, async (t) => {
    let late;
    const slow = () =>
      new Promise((resolve, reject) => {
        late = { resolve, reject };
      });
    const cyd = newClient(t, { jwt: inTurn(slow, () => jwtFor("Cyd")) });
    const first = refusalOf(cyd.connect());
    await eventually(() => Boolean(late), true, "the function to be asked");
    cyd.close();
    await cyd.connect();
    late[outcome](jwtFor("Dee"));
    assert.ok((await cyd.request("games")).result);
    assert.equal(await first, "disconnected");
    assert.deepEqual([cyd.name, cyd.sent.filter((type) => type === "login")], ["Cyd", ["login"]]);
  });
}

test("a JWT that the server refuses at a reconnection ends the client, and says so", async (t) => {
  const eve = await connected(t, {
    jwt: inTurn(
      () => jwtFor("Eve"),
      () => "a.b.c",
    ),
  });
  const room = await eve.create("minesweeper");
  const refused = new Promise((resolve) => eve.on("refused", resolve));
  cut(eve);
  assert.deepEqual([(await refused).error, room.closed.aborted], ["unauthorized", true]);
});

test("the outage that an expired JWT prolongs is over only after a new connect", async (t) => {
  const fresh = () => jwtFor("Fay");
  const fay = await connected(t, { jwt: inTurn(fresh, () => jwtFor("Fay", -3600), fresh) });
  const { gid } = await fay.create("minesweeper");
  const events = [];
  fay.on("outage", (text) => events.push(text));
  for (const type of ["ready", "refused"]) fay.on(type, () => events.push(type));
  cut(fay);
  const { message } = await new Promise((resolve) => fay.on("refused", resolve));
  assert.deepEqual([events, fay.online], [["Reconnecting…", message, "refused"], false]);
  await fay.connect();
  assert.deepEqual(events.slice(3), ["ready", ""]);
  assert.equal((await fay.join(gid)).gid, gid);
});
