/** Two strangers meet, and one loses the reply to a move. Prints what each then sees. */
import process from "node:process";
import { Client } from "rumpus-client";
import { get } from "svelte/store";
import WebSocket from "ws";

let cuts = 0;

class Unlucky extends WebSocket {
  send(frame) {
    super.send(frame);
    if (JSON.parse(frame).type !== "move" || cuts++) return;
    this.onmessage = null;
    this.once("message", () => this.terminate());
  }
}

const server = process.argv[2];
const clients = await Promise.all([1, 2].map(() => new Client(server, { WebSocket: Unlucky }).connect()));
const rooms = await Promise.all(clients.map((client) => client.search("tictactoe")));
await Promise.all(
  rooms.map(
    (room) =>
      new Promise((resolve) =>
        room.subscribe(({ screen }) => {
          if (screen === "play") resolve();
        }),
      ),
  ),
);
const mover = rooms[clients.findIndex(({ uid }) => uid === rooms[0].state.turn)];
const moved = await mover.request("move", { cell: 4 });
const again = await mover.request("move", { cell: 5 });
const missing = await new Client(server, { WebSocket, token: "nonsense" })
  .connect()
  .catch(({ error }) => error);
console.log(
  JSON.stringify({
    copies: cuts - 1,
    moved: moved.result,
    again: again.error,
    board: get(mover).board,
    missing,
  }),
);
for (const client of clients) client.close();
