"""The three-by-three board. Cells are 0 to 8, row by row."""

from collections.abc import Sequence
from typing import Literal

Symbol = Literal["X", "O"]
Board = Sequence[Symbol | None]
Line = tuple[int, int, int]

OTHER_SYMBOL: dict[Symbol, Symbol] = {"X": "O", "O": "X"}

_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
_LINES_THROUGH = [[line for line in _LINES if cell in line] for cell in range(9)]


def line_through(board: Board, cell: int) -> Line | None:
    """Return the three in a row that this cell is part of, if there is one."""
    for line in _LINES_THROUGH[cell]:
        first, second, third = line
        if board[first] == board[second] == board[third]:
            return line
    return None


def free_cells(board: Board) -> list[int]:
    return [cell for cell, symbol in enumerate(board) if symbol is None]


def with_move(board: Board, cell: int, symbol: Symbol) -> tuple[Symbol | None, ...]:
    return (*board[:cell], symbol, *board[cell + 1 :])
