"""The old code of a party that has moved, which leads to its new room for a day."""

from rumpus.records import Stored, pack
from rumpus_bus.engine import Batch
from rumpus_bus.stored.codes import MOVED_TO

SIGNPOST_SECONDS = 24 * 3600


class Signpost(Stored, kw_only=True):
    until: float


class Signposts:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        notes = batch.loaded_notes.items()
        stored = [
            (Signpost.unpack(note).until, name[1:]) for name, note in notes if name.startswith(MOVED_TO)
        ]
        self.expiries = {gid: until for until, gid in sorted(stored)}
        """When each comes down, by the old code. The earliest is first."""

    def put_up(self, gid: str, to: str) -> None:
        until = self.expiries[gid] = self._batch.now + SIGNPOST_SECONDS
        self._batch.codes[gid] = MOVED_TO + to
        self._batch.notes[MOVED_TO + gid] = pack(Signpost(until=until))

    def deadline(self) -> float | None:
        return next(iter(self.expiries.values()), None)

    def take_down_expired(self, horizon: float) -> None:
        while (until := self.deadline()) is not None and until <= horizon:
            gid = next(iter(self.expiries))
            del self.expiries[gid]
            self._batch.codes[gid] = self._batch.notes[MOVED_TO + gid] = None
