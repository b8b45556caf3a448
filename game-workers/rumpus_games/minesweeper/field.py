"""Where the mines lie, and all that follows from that alone: tips, openings and 3BV."""

import re
from random import Random

from rumpus_games.minesweeper.grid import Grid, Layer

MINE = 9
"""The tip of a cell that holds a mine."""

_MINES_TO_NINE = bytes(min(value, MINE) for value in range(256))
_ZEROS_TO_ONE = b"\x01" + bytes(255)
_RUN = re.compile(b"\x01+")


def scatter(grid: Grid, mine_count: int, first: int, random: Random) -> Layer:
    """Return random mines that spare the first click, and its neighbours if there is room."""
    spared = grid.block(first)
    if mine_count > grid.size - len(spared):
        spared = [first]
    allowed = grid.all ^ grid.layer(spared)
    places = grid.cells(allowed)
    # Drawing is the slow part, so draw whichever are fewer: the mines or the gaps.
    if mine_count * 2 > len(places):
        return allowed ^ grid.layer(random.sample(places, len(places) - mine_count))
    return grid.layer(random.sample(places, mine_count))


def tips_of(grid: Grid, mines: Layer) -> bytes:
    """Return, for each cell, the number of mines around it, or MINE."""
    return grid.dump(grid.count(mines) + mines * MINE).translate(_MINES_TO_NINE)


def uncovered_by(grid: Grid, tips: bytes, clicks: list[int]) -> Layer:
    """Return the cells that clicks on safe cells show: themselves, and the opening around each zero."""
    zeros = bytearray(tips.translate(_ZEROS_TO_ONE))
    before = grid.load(zeros)
    for cell in clicks:
        _strike_opening(grid, zeros, cell)
    return grid.layer(clicks) | grid.around(before ^ grid.load(zeros))


def three_bv(grid: Grid, tips: bytes, opened: Layer) -> tuple[int, int]:
    """Return the fewest clicks that clear the board, and how many of those are done.

    Each opening takes one click, and so does each safe cell that no opening reaches.
    """
    zeros = bytearray(tips.translate(_ZEROS_TO_ONE))
    mines = grid.equal(grid.load(tips), grid.all * MINE, among=grid.all)
    clicks = grid.all ^ mines ^ grid.around(grid.load(zeros))
    one_in_each_opening = []
    cell = 0
    while (cell := zeros.find(1, cell)) >= 0:
        one_in_each_opening.append(cell)
        _strike_opening(grid, zeros, cell)
    clicks |= grid.layer(one_in_each_opening)
    return clicks.bit_count(), (clicks & opened).bit_count()


def _strike_opening(grid: Grid, zeros: bytearray, start: int) -> None:
    """Strike from `zeros` all that are joined to `start`, a run of a row at a time."""
    seeds = [start]
    while seeds:
        seed = seeds.pop()
        if not zeros[seed]:
            continue
        row = seed - seed % grid.width
        first = max(zeros.rfind(0, row, seed) + 1, row)
        end = zeros.find(0, seed, row + grid.width)
        if end < 0:
            end = row + grid.width
        zeros[first:end] = bytes(end - first)
        left, right = max(first - 1, row), min(end + 1, row + grid.width)
        for step in (-grid.width, grid.width):
            if 0 <= row + step < grid.size:
                seeds += [run.start() for run in _RUN.finditer(zeros, left + step, right + step)]
