"""The three-by-three board. Cells are 0 to 8, row by row."""

from collections.abc import Sequence
from typing import Literal

Mark = Literal["X", "O"]
Board = Sequence[Mark | None]
Line = tuple[int, int, int]

OTHER: dict[Mark, Mark] = {"X": "O", "O": "X"}

_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
_LINES_THROUGH = [[line for line in _LINES if cell in line] for cell in range(9)]


def line_through(board: Board, cell: int) -> Line | None:
    """The three in a row that the mark in this cell is part of."""
    for line in _LINES_THROUGH[cell]:
        first, second, third = line
        if board[first] == board[second] == board[third]:
            return line
    return None


def free_cells(board: Board) -> list[int]:
    return [cell for cell, mark in enumerate(board) if mark is None]


def after(board: Board, cell: int, mark: Mark) -> tuple[Mark | None, ...]:
    return (*board[:cell], mark, *board[cell + 1 :])
