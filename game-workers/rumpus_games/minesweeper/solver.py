"""What a player can deduce from the numbers on show. Nothing here sees a mine.

Both rules take `numbers` (the open cells), `wanted` (each number less the flags around it) and `unknown`
(cells neither open nor flagged). They return the unknown cells that must be safe, and those that must be
mines.
"""

from rumpus_games.minesweeper.grid import Grid, Layer

_NEIGHBOURS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]

# For each place where a second number can share cells with the first: the first's cells that it misses.
_UNSHARED = {
    (dx, dy): [(x, y) for x, y in _NEIGHBOURS if abs(x - dx) > 1 or abs(y - dy) > 1]
    for dy in range(-2, 3)
    for dx in range(-2, 3)
    if dx or dy
}


def from_single_numbers(grid: Grid, numbers: Layer, wanted: Layer, unknown: Layer) -> tuple[Layer, Layer]:
    """A number that wants no more mines frees its cells; one that wants them all mines them."""
    satisfied = grid.equal(wanted, 0, among=numbers)
    crowded = grid.equal(wanted, grid.count(unknown), among=numbers)
    return grid.around(satisfied) & unknown, grid.around(crowded) & unknown


def from_pairs(grid: Grid, numbers: Layer, wanted: Layer, unknown: Layer) -> tuple[Layer, Layer]:
    """Compare overlapping numbers, which covers 1-1, 1-2, 1-2-1 and their kin.

    If A wants n mines more than B, and has just n unknown cells that B does not touch, then those are all
    mines, and the cells that only B touches are all safe.
    """
    numbers &= grid.around(unknown)
    unknown_at = {(x, y): grid.shift(unknown, -x, -y) for x, y in _NEIGHBOURS}
    safe = mines = 0
    for (dx, dy), unshared in _UNSHARED.items():
        pairs = numbers & grid.shift(numbers, -dx, -dy)
        if not pairs:
            continue
        most = sum((unknown_at[place] for place in unshared), grid.shift(wanted, -dx, -dy))
        if first := grid.equal(wanted, most, among=pairs):
            second = grid.shift(first, dx, dy)
            for x, y in unshared:
                mines |= grid.shift(first, x, y)
                safe |= grid.shift(second, -x, -y)
    return safe & unknown, mines & unknown
