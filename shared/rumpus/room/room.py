"""A room in memory, beside the snapshot that it can go back to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from rumpus.game import Game, RoomSettings
from rumpus.room.outcome import Outcome
from rumpus.room.state import RoomState
from rumpus.room.storage import fields, snapshot
from rumpus.room.table import RoomTable


@dataclass(frozen=True, slots=True)
class Runtime:
    """What the rooms of one worker, or of one test, have in common. The defaults are the hardest case."""

    rules: type[Game]
    settings: RoomSettings
    random: Random
    any_takes_binary: Callable[[Sequence[str]], bool] = bool
    routes_of: Callable[[Sequence[str]], set[tuple[str, bool]]] = lambda _: {("", False), ("", True)}
    """Gives each gateway that has any of these connections, with whether they take MessagePack."""


class Room:
    """Until `load`, or its `Create` step, it has no game and nothing stored."""

    __slots__ = ("game", "runtime", "state", "stored")

    game: Game

    def __init__(self, runtime: Runtime, gid: str) -> None:
        self.runtime = runtime
        self.state = RoomState(gid)
        self.stored = b""

    @property
    def next_timer(self) -> str:
        name: str = min(self.state.timers, key=self.state.timers.__getitem__)
        return name

    @property
    def deadline(self) -> float | None:
        return min(self.state.timers.values()) if self.state.timers else None

    def table(self, now: float) -> RoomTable:
        runtime = self.runtime
        return RoomTable(
            self.state, self.game, runtime.rules.spec, now, runtime.random, runtime.settings, Outcome()
        )

    def load(self, stored: bytes) -> None:
        self.state, self.game, self.stored = snapshot.load(stored, self.runtime.rules)

    def save(self, packed_fields: bytes | None = None) -> bytes:
        self.stored = snapshot.dump(self.state, self.game, packed_fields)
        return self.stored

    def fields_if_unchanged(self) -> bytes | None:
        """Returns the game's packed fields if the room is just as it was stored, and otherwise None."""
        try:
            packed = fields.dump(self.game)
            return packed if snapshot.dump(self.state, self.game, packed) == self.stored else None
        except ValueError:
            return None
