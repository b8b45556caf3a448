"""What minesweeper's boards cost a worker: `python -m benchmarks.minesweeper_boards`.

Times are CPU time for all that a worker does for a step: the rule, encoding its frames, and the snapshot.
Each is also given as a multiple of a flag on an expert board, measured in the same run.
"""

import time
from collections.abc import Callable
from random import SystemRandom
from statistics import median
from typing import Any

from pydantic_core import to_json

from rumpus.game import RoomSettings
from rumpus.game.state import Effects
from rumpus.room import Room, snapshot
from rumpus_games.minesweeper import Minesweeper, noguess
from rumpus_games.minesweeper.messages import Options

# Name, width, height, mines, and how many boards to deal.
NO_GUESS = [
    ("beginner", 9, 9, 10, 1000),
    ("intermediate", 16, 16, 40, 1000),
    ("expert", 30, 16, 99, 1000),
    ("narrowest", 4, 100, 100, 100),
    ("largest at 25%", 50, 50, 625, 100),
    ("largest", 100, 100, 2100, 100),
]
ORDINARY = [
    ("densest", 100, 100, 9999, 100),
    ("half mines", 100, 100, 5000, 100),
    ("emptiest", 100, 100, 1, 100),
]


class TimedRoom:
    """A room with one player, which times each step in milliseconds."""

    def __init__(self, width: int, height: int, mines: int, no_guess: bool = False) -> None:
        self.random = SystemRandom()
        self.options = Options(x_count=width, y_count=height, mine_count=mines, no_guess=no_guess)
        creator = ("ann", "Ann")
        self.room = Room.create(
            0, "BENCH2", Minesweeper, self.options, self.random, RoomSettings(), creator=creator
        )
        self.request("join")

    def request(self, kind: str, **data: Any) -> float:
        return self._time(lambda: self.room.request(0, "socket", "ann", "Ann", kind, to_json(data)))

    def first_click(self) -> list[float]:
        """Return the times of the click, and of each further slice of its search."""
        x, y = self.random.randrange(self.options.x_count), self.random.randrange(self.options.y_count)
        steps = [self.request("click", coordinates={"x": x, "y": y})]
        while self.room.deadline is not None:
            steps.append(self._time(lambda: self.room.tick(0)))
        return steps

    def _time(self, step: Callable[[], Effects]) -> float:
        start = time.process_time()
        step()
        snapshot.dump(self.room.state, self.room.game)
        return (time.process_time() - start) * 1000


def percentile_99(values: list[float]) -> float:
    return sorted(values)[len(values) * 99 // 100]


def main() -> None:
    room = TimedRoom(30, 16, 99)
    flag = median(
        room.request("check", coordinates={"x": 0, "y": 0}, checkState=n % 2 == 0) for n in range(1000)
    )
    print(f"A flag on an expert board: {flag:.3f} ms\n")
    print(
        "| First click | Boards | Median ms | In flags | 99th percentile ms | Longest step ms | Most slices |"
    )
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for no_guess, cases in ((True, NO_GUESS), (False, ORDINARY)):
        for name, width, height, mines, boards in cases:
            runs = [TimedRoom(width, height, mines, no_guess).first_click() for _ in range(boards)]
            totals = [sum(steps) for steps in runs]
            print(
                f"| {'No-guess' if no_guess else 'Ordinary'}, {name}: {width}×{height}, {mines} | {boards} "
                f"| {median(totals):.1f} | {median(totals) / flag:,.0f} | {percentile_99(totals):.1f} "
                f"| {max(map(max, runs)):.1f} | {max(map(len, runs))} |",
                flush=True,
            )
    print(f"\nA search may take {noguess.MOST_SLICES} slices.")

    opened, flagged = TimedRoom(100, 100, 1), TimedRoom(100, 100, 1)
    opened.first_click()
    for cell in range(10_000):
        flagged.request("check", coordinates={"x": cell % 100, "y": cell // 100}, checkState=True)
    for name, room in (("open", opened), ("flagged", flagged)):
        join = median(room.request("join") for _ in range(10))
        print(f"Joining 100×100 with every cell {name}: {join:.1f} ms, or {join / flag:,.0f} flags")


if __name__ == "__main__":
    main()
