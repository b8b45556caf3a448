"""The bot, at its two levels."""

from functools import cache
from random import Random
from typing import Any

from rumpus_games.tictactoe.board import OTHER_SYMBOL, Board, Symbol, free_cells, line_through, with_move
from rumpus_games.tictactoe.messages import Level, Move, Options


def play(view: dict[str, Any], uid: str, options: Options, random: Random) -> Move | None:
    if view["turn"] != uid:
        return None
    cells = best_cells(view["board"], view["marks"][uid], options.bot or "easy")
    return Move(cell=random.choice(cells))


def best_cells(board: Board, symbol: Symbol, level: Level) -> list[int]:
    """The easy bot takes a win that it is given, and otherwise plays anywhere."""
    free = free_cells(board)
    if level == "easy":
        winning = [cell for cell in free if line_through(with_move(board, cell, symbol), cell)]
        return winning or free
    worth = {cell: _worth(with_move(board, cell, symbol), cell, symbol) for cell in free}
    return [cell for cell in free if worth[cell] == max(worth.values())]


def _worth(board: tuple[Symbol | None, ...], cell: int, mover: Symbol) -> int:
    """The worth is above 0 if this move wins against any defence, and is higher for a sooner win."""
    if line_through(board, cell):
        return 1 + board.count(None)
    return -_best_worth(board, OTHER_SYMBOL[mover])


@cache
def _best_worth(board: tuple[Symbol | None, ...], symbol: Symbol) -> int:
    return max(
        (_worth(with_move(board, cell, symbol), cell, symbol) for cell in free_cells(board)), default=0
    )
