"""A second solver, to check the game's. It knows no patterns: it assumes, and looks for a contradiction."""

from tests.games.minesweeper.oracle import neighbours


class Logician:
    """It is given only the open cells, as `{(x, y): tip}`."""

    def __init__(self, width, height):
        self.size = width, height
        self.mines = set()

    def safe_cells(self, opened):
        """Covered cells that cannot be mines. Empty means that the next move is a guess."""
        while True:
            clues = self._clues(opened)
            forced = _propagate(clues, {}, list(clues)) or _by_contradiction(clues)
            self.mines |= {cell for cell, mine in forced.items() if mine}
            safe = {cell for cell, mine in forced.items() if not mine}
            if safe or not forced:
                return safe

    def _clues(self, opened):
        """For each undecided cell, each number that touches it, as its undecided cells and their mines."""
        clues = {}
        for cell, tip in opened.items():
            covered = {other for other in neighbours(cell, *self.size) if other not in opened}
            undecided = covered - self.mines
            for other in undecided:
                clues.setdefault(other, []).append((undecided, tip - len(covered & self.mines)))
        return clues


def _by_contradiction(clues):
    forced = {}
    for cell in clues:
        for mine in (True, False):
            if not _possible(clues, {cell: mine}, cell):
                forced[cell] = not mine
    return forced


def _possible(clues, assumed, origin):
    """Whether the numbers around `origin` can all be met. Looking no further errs only towards 'possible'."""
    known = _propagate(clues, assumed, list(assumed))
    if known is None:
        return False
    free = next((cell for cells, _ in clues[origin] for cell in cells if cell not in known), None)
    return free is None or any(_possible(clues, known | {free: mine}, origin) for mine in (True, False))


def _propagate(clues, assumed, todo):
    """All that follows from the assumptions one number at a time, or None if they break a number."""
    known = dict(assumed)
    while todo:
        for cells, wanted in clues[todo.pop()]:
            free = [cell for cell in cells if cell not in known]
            missing = wanted - sum(known.get(cell, False) for cell in cells)
            if not 0 <= missing <= len(free):
                return None
            if missing in (0, len(free)):
                known |= dict.fromkeys(free, missing > 0)
                todo += free
    return known
