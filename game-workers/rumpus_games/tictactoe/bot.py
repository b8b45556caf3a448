"""The bot, at its two levels."""

from functools import cache
from random import Random
from typing import Any

from rumpus_games.tictactoe.board import OTHER, Board, Mark, after, free_cells, line_through
from rumpus_games.tictactoe.messages import Level, Move, Options


def play(view: dict[str, Any], uid: str, options: Options, random: Random) -> Move | None:
    if view["turn"] != uid:
        return None
    return Move(cell=random.choice(choices(view["board"], view["marks"][uid], options.bot or "easy")))


def choices(board: Board, mark: Mark, level: Level) -> list[int]:
    """The easy bot takes a win that it is given, and otherwise plays anywhere."""
    free = free_cells(board)
    if level == "easy":
        return [cell for cell in free if line_through(after(board, cell, mark), cell)] or free
    worth = {cell: _worth(after(board, cell, mark), cell, mark) for cell in free}
    return [cell for cell in free if worth[cell] == max(worth.values())]


def _worth(board: tuple[Mark | None, ...], cell: int, mover: Mark) -> int:
    """Above 0 if this move wins against any defence, and the higher the sooner."""
    return 1 + board.count(None) if line_through(board, cell) else -_best(board, OTHER[mover])


@cache
def _best(board: tuple[Mark | None, ...], mark: Mark) -> int:
    return max((_worth(after(board, cell, mark), cell, mark) for cell in free_cells(board)), default=0)
