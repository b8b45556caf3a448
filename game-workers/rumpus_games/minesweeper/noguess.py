"""The search for a board that logic alone can clear.

The solver plays a random board from the first click. Wherever it is stuck, one mine in its way is lifted.
The lifted mines are then dropped at random, and the solver starts again. A pass that lifts nothing is the
proof: it cleared that very board.
"""

from random import Random

from pydantic import BaseModel

from rumpus_games.minesweeper.grid import Grid, Layer
from rumpus_games.minesweeper.solver import from_pairs, from_single_numbers

# Work is counted, not timed, so that a seed always gives the same board. A unit is one cell in one step.
SLICE = 1_000_000
MOST_SLICES = 300
_STEP_OVERHEAD = 250
_PAIR_STEPS = 10

# Within these limits the search needs a small part of its budget: see benchmarks/minesweeper_boards.py.
SHORTEST_SIDE = 4


def most_mines(width: int, height: int) -> int:
    """The limit is a quarter of the cells. Past 625 mines that gets slow, so it falls to 21%."""
    cells = width * height
    return max(min(cells // 4, 625), cells * 21 // 100)


def likely_seconds(mine_count: int) -> float:
    """Estimate the cost of a search that outlasts its first slice, since it is charged in advance."""
    return mine_count / 5000


class Search(BaseModel):
    """A search between two slices. The bytes are layers, and are empty before the first."""

    first: int
    mine_count: int
    slices: int = 0
    mines: bytes = b""
    opened: bytes = b""
    flagged: bytes = b""

    @property
    def exhausted(self) -> bool:
        return self.slices >= MOST_SLICES

    def advance(self, grid: Grid, random: Random) -> Layer | None:
        """Do one slice of work. Returns the mines once they are proved."""
        mines, opened, flagged = map(grid.load, (self.mines, self.opened, self.flagged))
        self.slices += 1
        steps = SLICE // (grid.size + _STEP_OVERHEAD)
        while steps > 0:
            steps -= 1
            if not opened or opened | mines == grid.all:
                lifted = self.mine_count - mines.bit_count()
                if not lifted:
                    return mines
                steps -= _PAIR_STEPS
                opened = grid.layer(grid.block(self.first))
                flagged = 0
                mines |= grid.layer(random.sample(grid.cells(grid.all ^ opened ^ mines), lifted))

            unknown = grid.all ^ opened ^ flagged
            wanted = grid.count(mines ^ flagged) & opened * 0xFF
            safe, mined = from_single_numbers(grid, opened, wanted, unknown)
            if not safe and not mined:
                steps -= _PAIR_STEPS
                safe, mined = from_pairs(grid, opened, wanted, unknown)
            if not safe and not mined:
                blocking = mines & unknown & grid.around(opened)
                if not blocking:
                    # No number touches an unknown mine, so a wall of flags hides the rest. One of those goes.
                    blocking = mines & grid.around(unknown & ~mines)
                safe = grid.layer([random.choice(grid.cells(blocking))])
                mines ^= safe
                flagged &= ~safe
            opened |= safe
            flagged |= mined
        self.mines, self.opened, self.flagged = map(grid.dump, (mines, opened, flagged))
        return None
