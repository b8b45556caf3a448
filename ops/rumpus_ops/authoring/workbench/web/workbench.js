/** The workbench: a table of framed seats, and the controls around it. */
import { Client } from "/static/client/index.js";
import { addFields } from "/static/js/schema-form.js";
import { loadShellTemplates } from "/static/js/templates.js";
import { fill, find, onClick } from "/static/kit.js";
import { Translator } from "/static/texts.js";
import { showInside } from "./inspector.js";
import { bringSeatsBack, seatErrors, showSeats } from "./seats.js";
/** @import { Game } from "/static/js/catalog.js" */
/** @import { Inside } from "./inspector.js" */
/** @import { Person } from "./seats.js" */

const LOOK_MS = 250;
const ALL_SEATS_UP_TO = 6;

const form = find(document, "form", HTMLFormElement);
const seatCount = find(form, "[name=seats]", HTMLInputElement);
const panel = find(document, "aside");
const problemText = find(document, ".problem-text");

/** @type {Person[]} The spectator is last. */
let people = [];
/** @type {Game} */
let game;
/** @type {Inside | undefined} */
let inside;
let readOptions = () => ({});
/** This says why the last thing that was asked for was not done. */
let lastRefusal = "";

/** The address holds the table, so that a reload keeps it. */
function table() {
  const query = new URLSearchParams(location.search);
  return { gid: query.get("table") ?? "", seats: Number(query.get("seats")) };
}

/** @param {string} type @param {object} [data] */
async function askAsCreator(type, data) {
  const client = await new Client(location.origin, { token: people[0].token }).connect();
  const reply = await client.request(type, data);
  client.close();
  return reply;
}

async function readGame() {
  people = await (await fetch("/dev/seats")).json();
  const before = JSON.stringify(game?.properties);
  [game] = (await askAsCreator("games")).games;
  const { min, max } = game.seats;
  fill(find(document, "h1"), { title: game.title });
  document.title = `${game.title} · workbench`;
  Object.assign(seatCount, { min: 1, max });
  seatCount.value ||= String(table().seats || (max <= ALL_SEATS_UP_TO ? max : Math.max(min, 4)));
  if (before === JSON.stringify(game.properties)) return;
  find(form, ".options").replaceChildren();
  readOptions = addFields(find(form, ".options"), game.properties, new Translator(game.game));
}

async function newTable() {
  const old = table().gid;
  const reply = await askAsCreator("newgame", { game: game.game, properties: readOptions() });
  lastRefusal = reply.message ?? "";
  if (!reply.result) return;
  history.replaceState(null, "", `?table=${reply.gid}&seats=${seatCount.value}`);
  find(panel, ".test").hidden = true;
  seatEveryone();
  if (old) order("close", { gid: old });
}

function seatEveryone() {
  const { gid, seats } = table();
  const players = people.slice(0, -1).slice(0, game.hosted ? seats + 1 : seats);
  showSeats(gid, players, people[people.length - 1]);
}

/** @param {string} action @param {object} [details] */
function order(action, details) {
  return fetch("/dev/order", {
    method: "POST",
    body: JSON.stringify({ gid: table().gid, action, ...details }),
  });
}

async function copyTest() {
  const response = await fetch(`/dev/test?gid=${table().gid}`);
  const test = await response.text();
  const copied = response.ok
    ? await navigator.clipboard.writeText(test).then(
        () => "Copied",
        () => "",
      )
    : "";
  Object.assign(fill(find(panel, ".test"), { test, copied }), { hidden: false, open: true });
}

/** @param {string} text */
function showProblem(text) {
  problemText.hidden = !text;
  if (problemText.textContent === text) return;
  problemText.textContent = text;
  problemText.scrollTop = 0;
}

async function keepLooking() {
  let edition = null;
  let last = { gid: "", revision: 0 };
  for (;;) {
    try {
      const { gid } = table();
      const seen = await (await fetch(`/dev/look?gid=${gid}`)).json();
      if (seen.client !== edition) {
        await readGame();
        if (seen.room) seatEveryone();
        else await newTable();
        edition = seen.client;
      } else if (seen.room && gid === last.gid && seen.room.revision !== last.revision) {
        bringSeatsBack(seen.room.settled);
      }
      last = { gid, revision: seen.room?.revision };
      lastRefusal = seen.unmade ?? lastRefusal;
      inside = seen.room;
      if (inside) showInside(panel, inside);
      const fromPython = seen.problem || inside?.failure || lastRefusal;
      showProblem([fromPython, ...seatErrors()].filter(Boolean).join("\n\n"));
    } catch {
      edition = null;
      showProblem("`rumpus dev` is not running. This page goes on once it is.");
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  newTable();
});
onClick(panel, {
  undo: () => order("back", { moment: (inside?.moves.at(-1)?.moment ?? 0) - 1 }),
  back: (button) => order("back", { moment: Number(button.parentElement?.dataset.uid) }),
  skip: () => order("skip"),
  resume: () => order("resume"),
  test: copyTest,
});
await loadShellTemplates();
keepLooking();
