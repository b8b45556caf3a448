"""What the workbench remembers of a room: each moment that it can go back to, and its latest frames."""

import itertools
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rumpus.game import Game

MOST_MOMENTS = 2000
MOST_FRAMES = 100


class Moment(NamedTuple):
    label: str
    """Empty for a step that is no move, such as a return after a dropped connection."""
    code: str
    """The line of a `Playtest` that takes the same step."""
    stored: bytes
    now: float
    chance: tuple[Any, ...]
    """The state of the room's dice."""


@dataclass
class History:
    moments: list[Moment]
    frames: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=MOST_FRAMES))
    failure: str = ""
    """The traceback of the last step, if that failed."""
    stored: bytes = b""
    _clock_offset: float = 0
    _frame_numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    @property
    def now(self) -> float:
        return time.monotonic() + self._clock_offset

    def keep(self, stored: bytes, now: float) -> None:
        self.stored, self._clock_offset = stored, now - time.monotonic()

    def add(self, moment: Moment) -> None:
        self.moments.append(moment)
        if len(self.moments) > MOST_MOMENTS:
            # The test still needs the line.
            old = -MOST_MOMENTS - 1
            self.moments[old] = self.moments[old]._replace(label="", stored=b"", chance=())

    def note_frame(self, route: str, frame: dict[str, Any]) -> None:
        self.frames.append({"number": next(self._frame_numbers), "route": route, "frame": frame})

    def as_test(self, rules: type[Game], view: dict[str, Any]) -> str:
        """`view` is a spectator's, now."""
        module = rules.__module__.removeprefix("rumpus_game_file_")
        lines = [
            moment.code.replace("RULES", rules.__name__, not index)
            for index, moment in enumerate(self.moments)
        ]
        lines += [
            "state = room.view(None)",
            f'assert (state["round"], state["screen"]) == {view["round"], view["screen"]!r}',
        ]
        head = f"from {module} import {rules.__name__}\n\nfrom rumpus.testing import Playtest\n\n\n"
        return head + "def test_these_moves():\n" + "".join(f"    {line}\n" for line in lines)
