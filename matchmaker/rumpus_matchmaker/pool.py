"""Copies of the seeks that found nobody at home. One lane keeps them. A copy is a hint: its home decides."""

from collections.abc import Mapping

from msgspec.structs import replace
from pydantic_core import from_json

from rumpus.game import Seats
from rumpus.records import Stored, pack
from rumpus_bus.engine import Batch
from rumpus_bus.stored.counts import Figures
from rumpus_bus.stored.seeks import Seek
from rumpus_matchmaker.letters import POOL, Notice
from rumpus_matchmaker.queues import Queues

MOST_LISTED = 50
_NOTE = "listed:"


class Listed(Stored, kw_only=True):
    home: int
    seek: Seek


class Pool:
    def __init__(self, sizes: Mapping[str, Seats], batch: Batch) -> None:
        self.listed: dict[str, Listed] = {}
        self.queues = Queues(sizes)
        self._batch = batch
        stored = [Listed.unpack(note) for name, note in batch.loaded_notes.items() if name.startswith(_NOTE)]
        for each in sorted(stored, key=lambda each: each.seek.since):
            self._add(each)

    def figures(self) -> Figures:
        seekers = [
            {"uid": seek.uid, "name": seek.name, "game": seek.game}
            | ({"properties": from_json(seek.properties)} if seek.properties else {})
            for seek in self.queues.longest_waiting(MOST_LISTED)
        ]
        return {"seekers": seekers, "total": len(self.listed)}

    def take_notice(self, notice: Notice) -> None:
        known, seek = self.listed.get(notice.uid), notice.seek
        if known and (seek or known.home == notice.home):
            self._remove(notice.uid)
        if seek:
            same = known and (known.home, known.seek.ticket) == (notice.home, seek.ticket)
            since = known.seek.since if known and same else seek.since + (self._batch.now - notice.clock)
            self._add(listed := Listed(home=notice.home, seek=replace(seek, since=since)))
            # This lane's own seeks are among its items.
            if notice.home != POOL:
                self._batch.notes[_NOTE + seek.uid] = pack(listed)

    def take_group(self, now: float) -> list[Listed]:
        return [self._remove(seek.uid) for seek in self.queues.next_group(now) or ()]

    def _add(self, listed: Listed) -> None:
        self.listed[listed.seek.uid] = listed
        self.queues.add(listed.seek)

    def _remove(self, uid: str) -> Listed:
        listed = self.listed.pop(uid)
        self.queues.remove(listed.seek)
        if listed.home != POOL:
            self._batch.notes[_NOTE + uid] = None
        return listed
