// boardgame.io with its in-memory store. The rematch is a move, which costs it less than a new match would.

import { INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Origins, Server } from "boardgame.io/dist/cjs/server.js";
import { emptyBoard, isFree, symbolOf, seatToMove, winningLine } from "./rules.js";

const newRound = (round) => ({ round, board: emptyBoard(), ply: 0, lastMove: null, line: null, rematch: 0 });

function move({ G, events }, cell) {
  if (!isFree(G.board, cell)) return INVALID_MOVE;
  G.board[cell] = symbolOf(G.ply++);
  G.lastMove = cell;
  G.line = winningLine([...G.board]); // a copy is quicker to read than Immer's proxy
  if (G.line || G.ply === 9) events.setActivePlayers({ all: "over", maxMoves: 1 });
  else events.endTurn();
}

function restart({ G, events }) {
  if (++G.rematch < 2) return;
  events.endTurn({ next: String(seatToMove(G.round + 1, 0)) });
  Object.assign(G, newRound(G.round + 1));
}

const TicTacToe = {
  name: "tictactoe",
  disableUndo: true,
  setup: () => newRound(0),
  moves: { move },
  turn: { stages: { over: { moves: { restart: { move: restart, ignoreStaleStateID: true } } } } },
};

// `run` takes no host, so listen on loopback through the Koa app's own server.
const { app } = Server({ games: [TicTacToe], origins: [Origins.LOCALHOST] });
app.listen(Number(process.argv[2]), "127.0.0.1");
