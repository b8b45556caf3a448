"""Minesweeper's options, requests and pushes."""

from typing import Any, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from rumpus.game import Model, Properties, Push, Request, Sentence
from rumpus_games.minesweeper import noguess

SHORTEST_SIDE, LONGEST_SIDE = 2, 100
MOST_LIVES = 100


def _ranged(default: int, title: str, least: int, most: int) -> Any:
    # Only for the schema: pydantic's own check would name one end of the range, and players need both.
    return Field(default, title=title, json_schema_extra={"minimum": least, "maximum": most})


class Options(Properties):
    x_count: int = _ranged(9, "Width", SHORTEST_SIDE, LONGEST_SIDE)
    y_count: int = _ranged(9, "Height", SHORTEST_SIDE, LONGEST_SIDE)
    mine_count: int = _ranged(10, "Mines", 1, LONGEST_SIDE**2 - 1)
    """At most one less than the cells."""
    lives: int = _ranged(1, "Lives", 1, MOST_LIVES)
    """Shared by the team. Each mine that is hit takes one."""
    no_guess: bool = Field(False, title="No guessing")
    """Deal only boards that logic alone can clear from the first click."""

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        width, height = self.x_count, self.y_count
        sides = {"least": SHORTEST_SIDE, "most": LONGEST_SIDE}
        if not SHORTEST_SIDE <= width <= LONGEST_SIDE:
            # Translators: xCount, yCount and mineCount are names for programmers. Leave them out if you like.
            raise ValueError(Sentence("The width (xCount) must be from {least} to {most}.", **sides))
        if not SHORTEST_SIDE <= height <= LONGEST_SIDE:
            raise ValueError(Sentence("The height (yCount) must be from {least} to {most}.", **sides))
        if not 1 <= self.mine_count < width * height:
            raise ValueError(
                Sentence(
                    "On a {width} × {height} board, "
                    "the number of mines (mineCount) must be from 1 to {most}.",
                    width=width,
                    height=height,
                    most=width * height - 1,
                )
            )
        if not 1 <= self.lives <= MOST_LIVES:
            raise ValueError(Sentence("The number of lives must be from 1 to {most}.", most=MOST_LIVES))
        if self.no_guess:
            self._check_no_guess(width, height)
        return self

    def _check_no_guess(self, width: int, height: int) -> None:
        if min(width, height) < noguess.SHORTEST_SIDE:
            raise ValueError(
                Sentence.plural(
                    "That is too narrow for no guessing: each side needs {count} cell or more.",
                    "That is too narrow for no guessing: each side needs {count} cells or more.",
                    noguess.SHORTEST_SIDE,
                )
            )
        if self.mine_count > (most := noguess.most_mines(width, height)):
            raise ValueError(
                Sentence.plural(
                    "That is too dense for no guessing: a {width} × {height} board can have {count} mine.",
                    "That is too dense for no guessing: "
                    "a {width} × {height} board can have 1 to {count} mines.",
                    most,
                    width=width,
                    height=height,
                )
            )


# These are dicts because one push can hold 10,000 of them.
class Point(TypedDict):
    x: int
    y: int


class OpenCell(Point):
    tip: int


class Click(Request):
    """Open a cell, and the area around a zero."""

    coordinates: Point
    """From 0, at the top left."""


class Check(Request):
    """Set or clear a flag."""

    coordinates: Point
    check_state: bool


class Chord(Request):
    """On an open number with that many flags around it, open its other neighbours."""

    coordinates: Point


class Restart(Request):
    """Start a new board for everyone. Each connection is sent `join`, and what follows one."""

    properties: dict[str, Any] | None = None
    """Options to change; the others stay. For the room's owner."""
    abandon: bool = False
    """Give up a round that is under way. For the room's owner."""


class OpenCells(Push):
    """The cells that were just opened. `tip` counts the mines around one."""

    cells: list[OpenCell]

    def to_wire(self) -> dict[str, Any]:
        # The cells are plain data already, and copying them costs as much as encoding them.
        return {"cells": self.cells}


class CheckCell(Push):
    """A flag was set or cleared, or an opening area removed it."""

    check_state: bool
    cells: Point
    uid: str
    """Who did it."""


class MineHit(Push):
    """A mine was hit and lives remain. The cell now counts as flagged."""

    x: int
    y: int
    uid: str
    lives: int


class GameInfo(Push):
    """The number of connected players: when it changes, and last of all after a `join`."""

    usercount: int


class EndGame(Push):
    """The board is cleared, or the last life is lost. The new `state` follows."""

    result: bool
    mine: list[tuple[int, int]] | None = Field(None, exclude_if=lambda mine: mine is None)
    """After a loss, every mine as `[x, y]`. The one that ended the game is first."""


class DealFailed(Push):
    """The search for a no-guess board ran out of budget. The board is still covered: click again."""

    message: str = str(
        Sentence("No board without guessing turned up in time. Click again to look for another.")
    )


class Share(Model):
    """One player's part in a round."""

    uid: str
    name: str
    opened: int = 0
    hits: int = 0
    wrong_flags: int = 0


class Summary(Model):
    """The end screen."""

    seconds: float
    bbbv: int
    """3BV: the fewest clicks that clear the board."""
    bbbv_done: int
    bbbv_per_second: float | None
    """Of `bbbvDone`. Null if the first click ended the game."""
    hit_by: str | None
    """Who hit the mine that ended the game."""
    wrong_flags: int
    players: list[Share]
    """Whoever opened the most is first."""
