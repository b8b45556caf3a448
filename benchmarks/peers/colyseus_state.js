// Colyseus as its guide teaches it: the room changes a schema, and patches go out at the default rate.

import { defineRoom, defineServer, Room } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { emptyBoard, isFree, symbolOf, seatToMove, winningLine } from "./rules.js";

// The load driver reads `ply` by its place, so it stays the first field.
const State = schema(
  { ply: t.uint8(), round: t.uint32(), playing: t.boolean(), winner: t.string(), board: t.array("uint8") },
  "State",
);

class TicTacToe extends Room {
  maxClients = 2;
  state = new State({ ply: 0, round: 0, playing: false, board: emptyBoard() });
  rematch = new Set();

  messages = {
    move: (client, { cell }) => {
      const { state } = this;
      const mover = this.clients[seatToMove(state.round, state.ply)];
      if (!state.playing || client !== mover || !isFree(state.board, cell)) {
        return client.send("move", { result: false });
      }
      state.board[cell] = symbolOf(state.ply++);
      if (winningLine(state.board)) state.winner = client.sessionId;
      state.playing = !state.winner && state.ply < 9;
    },

    restart: (client) => {
      const { state } = this;
      if (state.playing) return client.send("restart", { result: false });
      if (this.rematch.add(client.sessionId).size < 2) return;
      this.rematch.clear();
      for (let cell = 0; cell < 9; cell++) state.board[cell] = 0;
      state.assign({ ply: 0, round: state.round + 1, playing: true, winner: "" });
    },
  };

  onJoin() {
    this.state.playing = this.clients.length === 2;
  }
}

defineServer({ transport: new WebSocketTransport(), rooms: { tictactoe: defineRoom(TicTacToe) } }).listen(
  Number(process.argv[2]),
  "127.0.0.1",
);
