// Colyseus with no synchronised state: only a reply and a broadcast for each move.

import { defineRoom, defineServer, Room } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { emptyBoard, isFree, symbolOf, seatToMove, winningLine } from "./rules.js";

class TicTacToe extends Room {
  maxClients = 2;
  round = -1;
  playing = false;
  rematch = new Set();

  messages = {
    move: (client, { cell }) => {
      const result = client.sessionId === this.turn() && isFree(this.board, cell);
      client.send("move", { result });
      if (!result) return;
      this.board[cell] = symbolOf(this.ply++);
      const line = winningLine(this.board);
      this.playing = !line && this.ply < 9;
      this.broadcast("moved", { board: this.board, lastMove: cell, turn: this.turn() });
      if (!this.playing) this.broadcast("gameover", { winner: line && client.sessionId, line });
    },

    restart: (client) => {
      const result = !this.playing;
      client.send("restart", { result });
      if (!result) return;
      if (this.rematch.add(client.sessionId).size === 2) this.begin();
      else this.broadcast("rematch", { uid: client.sessionId });
    },
  };

  onJoin() {
    if (this.clients.length === 2) this.begin();
  }

  begin() {
    this.round++;
    this.board = emptyBoard();
    this.ply = 0;
    this.playing = true;
    this.rematch.clear();
    this.broadcast("state", { board: this.board, turn: this.turn() });
  }

  turn() {
    return this.playing ? this.clients[seatToMove(this.round, this.ply)].sessionId : null;
  }
}

defineServer({ transport: new WebSocketTransport(), rooms: { tictactoe: defineRoom(TicTacToe) } }).listen(
  Number(process.argv[2]),
  "127.0.0.1",
);
