// Tic-tac-toe for the peers that run on Node. A cell holds 0 (free), 1 (X) or 2 (O).

const LINES = [
  [0, 1, 2],
  [3, 4, 5],
  [6, 7, 8],
  [0, 3, 6],
  [1, 4, 7],
  [2, 5, 8],
  [0, 4, 8],
  [2, 4, 6],
];

export const emptyBoard = () => Array(9).fill(0);

export const isFree = (board, cell) => Number.isInteger(cell) && board[cell] === 0;

export const symbolOf = (ply) => 1 + (ply % 2);

export const winningLine = (board) =>
  LINES.find(([a, b, c]) => board[a] !== 0 && board[a] === board[b] && board[a] === board[c]) ?? null;

/** The seat (0 or 1) whose move it is. The players take turns to open a round. */
export const seatToMove = (round, ply) => (round + ply) % 2;
