"""One lane's rooms, each beside its last snapshot: loading, storing, going back, and counting."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random, SystemRandom
from typing import TypeVar

import msgspec
import structlog
from pydantic import ValidationError

from rumpus.game import Game, RoomSettings
from rumpus.game.state import Effects
from rumpus.records import NewerFormat
from rumpus.room import Room, fields, snapshot
from rumpus.room.limits import LARGEST_OUTPUT, Unstorable, check_size
from rumpus_bus.engine import Batch
from rumpus_bus.engine.watch import WATCH
from rumpus_bus.stored.counts import Figures
from rumpus_worker.results import result_of
from rumpus_worker.schedule import Schedule
from rumpus_worker.unreadable import UnreadableRooms

Outcome = TypeVar("Outcome")

log = structlog.get_logger()

# A seeded generator could be predicted from the boards and dice that it has dealt.
RANDOM = SystemRandom()


@dataclass(slots=True)
class LoadedRoom:
    room: Room
    stored: bytes
    """What the room goes back to when a step fails halfway."""
    playing: bool = False
    players: int = 0


class RoomStore:
    def __init__(
        self,
        rules: type[Game],
        settings: RoomSettings,
        batch: Batch,
        unreadable: UnreadableRooms,
        random: Random,
    ) -> None:
        self.random = random
        self.rooms: dict[str, LoadedRoom] = {}
        self.schedule = Schedule()
        self._rules = rules
        self._settings = settings
        self._batch = batch
        self._unreadable = unreadable
        self._playing = self._players = 0
        self._unknown_fields: set[str] = set()

    def figures(self) -> Figures:
        figures = {"rooms": len(self.rooms), "playing": self._playing, "players": self._players}
        return figures | {"unreadable": len(self._unreadable.rooms)} if self._unreadable.rooms else figures

    def guarded(self, step: tuple[object, ...], work: Callable[[], Outcome]) -> Outcome:
        """All of a game's code runs in here. `step` tells it from any other that could be waiting."""
        if self._batch.culprits and repr(step) in self._batch.culprits:
            raise Unstorable("it hung, or ended the process, when it was rehearsed")
        return WATCH.run(step, work)

    def needs_upgrade(self, stored: bytes) -> bool:
        try:
            return snapshot.Snapshot.unpack(stored).version < self._rules.spec.version
        except (NewerFormat, msgspec.DecodeError):
            return False

    def open(self, gid: str, stored: bytes) -> None:
        """Load a room, or else shelve it."""
        self._remove(gid)
        try:
            held = self.guarded((gid, "load"), lambda: self._load(stored))
        except BaseException as error:
            newer = isinstance(error, NewerFormat)
            self._unreadable.put(gid, stored, newer)
            self.schedule.add(gid, self._unreadable.expiry(gid))
            log.error("a stored room cannot be read", gid=gid, problem=_safely(error), exc_info=not newer)
        else:
            self.rooms[gid] = held
            self._count(held)
            self.keep_time(gid, held)

    def restore(self, gid: str) -> None:
        if held := self.rooms.get(gid):
            self.open(gid, held.stored)

    def save(self, gid: str, held: LoadedRoom, effects: Effects) -> None:
        """If this raises, nothing of the step is kept."""
        if sum([len(frame) for frame, _ in effects.frames]) > LARGEST_OUTPUT // 2:
            check_size("a step's output", self._batch.heaviest_load(effects.frames), LARGEST_OUTPUT)
        results = [result_of(held.room, ending) for ending in effects.endings] if effects.endings else ()
        if effects.closed:
            self._remove(gid)
            self._batch.items[gid] = self._batch.codes[gid] = None
        elif effects.stores:
            room = held.room
            self._batch.items[gid] = held.stored = snapshot.dump(room.state, room.game)
            self.rooms[gid] = held
            if effects.reseated:
                self._count(held)
            if room.state.timers:
                self.keep_time(gid, held)
        self._batch.results += results

    def keep_time(self, gid: str, held: LoadedRoom) -> None:
        if (deadline := held.room.deadline) is not None:
            self.schedule.add(gid, deadline)

    def _load(self, stored: bytes) -> LoadedRoom:
        state, game = snapshot.load(stored, self._rules)
        if self._rules.spec.version > 1 and self.needs_upgrade(stored):
            # So that going back does not run `upgrade` again.
            stored = snapshot.dump(state, game)
        if news := fields.unknown_names(game) - self._unknown_fields:
            self._unknown_fields |= news
            log.warning("keeping stored fields that this code does not declare", fields=sorted(news))
        return LoadedRoom(Room(state, game, self.random, self._settings), stored)

    def _remove(self, gid: str) -> None:
        if held := self.rooms.pop(gid, None):
            self.schedule.remove(gid)
            self._playing -= held.playing
            self._players -= held.players

    def _count(self, held: LoadedRoom) -> None:
        state = held.room.state
        players = sum(not member.bot for member in state.members.values())
        playing = state.under_way and players > 0
        self._playing += playing - held.playing
        self._players += players - held.players
        held.playing, held.players = playing, players


def _safely(error: BaseException) -> str:
    """Most errors' texts could quote a secret."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc'][:1]))}: {first['type']}"
    return str(error) if isinstance(error, NewerFormat | Unstorable) else type(error).__name__
