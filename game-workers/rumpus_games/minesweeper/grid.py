"""Arithmetic on every cell of a board at once.

A *layer* is one integer that holds a byte for each cell, row by row. One `+` or `&` on it does the work
of a loop over the board, at the speed of C. A layer whose bytes are all 0 or 1 is a set of cells.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import compress

Layer = int


class Grid:
    """The geometry of a board. Cells are numbered row by row from 0."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.size = width * height
        self.all = self.load(b"\x01" * self.size)
        self._high_bits = self.all * 0x80
        # For each sideways step, the columns that it can reach without wrapping to another row.
        self._columns = {
            dx: self.load(bytes(0xFF if 0 <= x - dx < width else 0 for x in range(width)) * height)
            for dx in range(-2, 3)
        }

    def block(self, cell: int) -> list[int]:
        """Return a cell and its neighbours."""
        y, x = divmod(cell, self.width)
        rows = range(max(y - 1, 0), min(y + 2, self.height))
        columns = range(max(x - 1, 0), min(x + 2, self.width))
        return [row * self.width + column for row in rows for column in columns]

    def load(self, data: bytes | bytearray) -> Layer:
        return int.from_bytes(data, "little")

    def dump(self, layer: Layer) -> bytes:
        return layer.to_bytes(self.size, "little")

    def layer(self, cells: Iterable[int]) -> Layer:
        data = bytearray(self.size)
        for cell in cells:
            data[cell] = 1
        return self.load(data)

    def cells(self, layer: Layer) -> list[int]:
        return list(compress(range(self.size), self.dump(layer))) if layer else []

    def shift(self, layer: Layer, dx: int, dy: int) -> Layer:
        """Move every value by up to two columns and any number of rows. What leaves the board is lost."""
        bits = 8 * (dy * self.width + dx)
        shifted = layer << bits if bits >= 0 else layer >> -bits
        return shifted & self._columns[dx]

    def count(self, cells: Layer) -> Layer:
        """Return, for each cell, how many of `cells` lie in its block."""
        across = cells + self.shift(cells, 1, 0) + self.shift(cells, -1, 0)
        return across + self.shift(across, 0, 1) + self.shift(across, 0, -1)

    def around(self, cells: Layer) -> Layer:
        """Return the cells with their neighbours."""
        across = cells | self.shift(cells, 1, 0) | self.shift(cells, -1, 0)
        return across | self.shift(across, 0, 1) | self.shift(across, 0, -1)

    def equal(self, first: Layer, second: Layer, among: Layer) -> Layer:
        """Return the cells of `among` where two layers of values under 128 agree."""
        # Taking anything but zero from 0x80 clears that bit.
        return (self._high_bits - (first ^ second)) >> 7 & among


@lru_cache(maxsize=32)
def grid_of(width: int, height: int) -> Grid:
    return Grid(width, height)
