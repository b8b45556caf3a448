"""Minesweeper written the plain way, with sets of (x, y). It shares no code with the game."""

from itertools import product


def neighbours(cell, width, height):
    x, y = cell
    near = product(range(x - 1, x + 2), range(y - 1, y + 2))
    return {(a, b) for a, b in near if 0 <= a < width and 0 <= b < height} - {cell}


class Oracle:
    def __init__(self, width, height, mines, lives=1):
        self.cells = set(product(range(width), range(height)))
        self.near = {cell: neighbours(cell, width, height) for cell in self.cells}
        self.mines = set(mines)
        self.lives = lives
        self.opened = {}
        self.flags = set()
        self.hits = set()

    @property
    def screen(self):
        if self.lives == 0:
            return "lost"
        return "won" if set(self.opened) == self.cells - self.mines else "play"

    def tip(self, cell):
        return len(self.near[cell] & self.mines)

    def click(self, cell):
        """Like the other moves, returns whether it is legal."""
        if self.screen != "play" or cell in self.flags | self.hits:
            return False
        self._step_on(cell)
        return True

    def check(self, cell, state):
        if self.screen != "play" or cell in self.opened:
            return False
        if cell in self.hits:
            return state
        self.flags = self.flags | {cell} if state else self.flags - {cell}
        return True

    def chord(self, cell):
        if self.screen != "play":
            return False
        marked = self.near[cell] & (self.flags | self.hits)
        if self.opened.get(cell) == len(marked):
            for other in sorted(self.near[cell] - marked, key=lambda place: place[::-1]):
                self._step_on(other)
        return True

    def _step_on(self, cell):
        if cell not in self.mines:
            self._flood(cell)
        elif self.lives > 0:
            self.lives -= 1
            if self.lives:
                self.hits.add(cell)

    def _flood(self, start):
        todo = [start]
        while todo:
            cell = todo.pop()
            if cell not in self.opened:
                self.opened[cell] = self.tip(cell)
                self.flags.discard(cell)
                if self.opened[cell] == 0:
                    todo += self.near[cell]

    def clicks_to_finish(self):
        """Count the clicks of a perfect game from here, zeros first. On a new board that is its 3BV."""
        clicks = 0
        for cell in sorted(self.cells - self.mines, key=self.tip):
            if cell not in self.opened:
                self._flood(cell)
                clicks += 1
        return clicks
