"""One board: what lies under each cell, and what the players have done to it."""

from collections.abc import Iterable
from itertools import compress

from pydantic import BaseModel

from rumpus_games.minesweeper import field
from rumpus_games.minesweeper.field import MINE
from rumpus_games.minesweeper.grid import Grid, Layer, grid_of

COVERED, OPEN, HIT, _FIRST_FLAG = range(4)
MOST_FLAGGERS = 256 - _FIRST_FLAG

_IS_OPEN = bytes(mark == OPEN for mark in range(256))
_IS_FLAG = bytes(mark >= _FIRST_FLAG for mark in range(256))


class Board(BaseModel):
    """Two bytes a cell, because the room is stored after every move."""

    width: int = 0
    height: int = 0
    tips: bytes = b""
    """Secret. Empty until the mines are laid."""
    marks: bytes = b""
    """COVERED, OPEN, HIT, or a flag, which also holds the number of the player who set it."""

    @classmethod
    def covered(cls, width: int, height: int) -> "Board":
        return cls(width=width, height=height, marks=bytes(width * height))

    @property
    def grid(self) -> Grid:
        return grid_of(self.width, self.height)

    @property
    def cleared(self) -> bool:
        return self.marks.count(OPEN) + self.tips.count(MINE) == len(self.marks)

    def lay(self, mines: Layer) -> None:
        self.tips = field.tips_of(self.grid, mines)

    def place(self, cell: int) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    def is_flagged(self, cell: int) -> bool:
        """A mine that was hit counts."""
        return self.marks[cell] >= HIT

    def mines(self) -> list[int]:
        return [cell for cell, tip in enumerate(self.tips) if tip == MINE]

    def open_cells(self) -> list[int]:
        return self._where(_IS_OPEN)

    def flags(self) -> dict[int, int]:
        """Each flag's cell, and the number of the player who set it."""
        return {cell: self.marks[cell] - _FIRST_FLAG for cell in self._where(_IS_FLAG)}

    def set_flag(self, cell: int, player: int) -> None:
        self.mark([cell], _FIRST_FLAG + player)

    def chord(self, cell: int) -> list[int]:
        """The cells that a chord here would open."""
        block = self.grid.block(cell)
        if self.marks[cell] != OPEN or sum(map(self.is_flagged, block)) != self.tips[cell]:
            return []
        return [other for other in block if self.marks[other] == COVERED]

    def open(self, clicks: list[int]) -> tuple[list[int], list[int]]:
        """Open safe cells. Returns all that this newly opens, and those of them that had a flag."""
        marks = self.marks
        opened = sorted(
            cell for cell in field.uncovered_by(self.grid, self.tips, clicks) if marks[cell] != OPEN
        )
        self.mark(opened, OPEN)
        return opened, [cell for cell in opened if marks[cell] != COVERED]

    def mark(self, cells: Iterable[int], mark: int) -> None:
        marks = bytearray(self.marks)
        for cell in cells:
            marks[cell] = mark
        self.marks = bytes(marks)

    def three_bv(self) -> tuple[int, int]:
        """The board's 3BV, and how much of it is done."""
        return field.three_bv(self.grid, self.tips, self.grid.load(self.marks.translate(_IS_OPEN)))

    def _where(self, table: bytes) -> list[int]:
        chosen = self.marks.translate(table).rstrip(b"\0")
        return list(compress(range(len(chosen)), chosen))
