"""One board: what lies under each cell, and what the players have done to it."""

from pydantic import BaseModel

from rumpus_games.minesweeper import field
from rumpus_games.minesweeper.field import MINE
from rumpus_games.minesweeper.grid import Grid, Layer, grid_of

COVERED, OPEN, HIT, _FIRST_FLAG = range(4)
MOST_FLAGGERS = 256 - _FIRST_FLAG

# These are tables for `bytes.translate`.
_IS_OPEN = bytes(status == OPEN for status in range(256))
_IS_FLAG = bytes(status >= _FIRST_FLAG for status in range(256))


class Board(BaseModel):
    """It takes only two bytes a cell, because the room is stored after every move."""

    width: int = 0
    height: int = 0
    tips: bytes = b""
    """Each cell's number, or MINE. This is secret, and is empty until the mines are laid."""
    marks: bytes = b""
    """Each cell's status: COVERED, OPEN, HIT, or a flag, which holds the number of the player who set it.

    The field has this name in stored rooms. Other modules use `status` and `set_status`.
    """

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

    def coordinates(self, cell: int) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    def is_flagged(self, cell: int) -> bool:
        """A mine that was hit counts as flagged."""
        return self.marks[cell] >= HIT

    def mines(self) -> list[int]:
        return [cell for cell, tip in enumerate(self.tips) if tip == MINE]

    def open_cells(self) -> list[int]:
        return self.grid.cells(self._where(_IS_OPEN))

    def flags(self) -> dict[int, int]:
        """Return each flag's cell, and the number of the player who set it."""
        return {cell: self.marks[cell] - _FIRST_FLAG for cell in self.grid.cells(self._where(_IS_FLAG))}

    def set_flag(self, cell: int, player: int) -> None:
        self.set_status(cell, _FIRST_FLAG + player)

    def chord(self, cell: int) -> list[int]:
        """Return the cells that a chord here would open."""
        block = self.grid.block(cell)
        if self.marks[cell] != OPEN or sum(map(self.is_flagged, block)) != self.tips[cell]:
            return []
        return [other for other in block if self.marks[other] == COVERED]

    def open(self, clicks: list[int]) -> tuple[list[int], list[int]]:
        """Open safe cells. Returns all that this newly opens, and those of them that had a flag."""
        grid = self.grid
        opened = field.uncovered_by(grid, self.tips, clicks) & ~self._where(_IS_OPEN)
        unflagged = opened & self._where(_IS_FLAG)
        untouched = grid.load(self.marks) & ~(opened * 0xFF)
        self.marks = grid.dump(untouched | opened * OPEN)
        return grid.cells(opened), grid.cells(unflagged)

    def status(self, cell: int) -> int:
        return self.marks[cell]

    def set_status(self, cell: int, status: int) -> None:
        self.marks = self.marks[:cell] + bytes([status]) + self.marks[cell + 1 :]

    def three_bv(self) -> tuple[int, int]:
        """Return the board's 3BV, and how much of it is done."""
        return field.three_bv(self.grid, self.tips, self._where(_IS_OPEN))

    def _where(self, table: bytes) -> Layer:
        return self.grid.load(self.marks.translate(table))
