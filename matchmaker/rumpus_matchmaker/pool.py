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
        seekers = []
        for seek in self.queues.longest_waiting(MOST_LISTED):
            seeker = {"uid": seek.uid, "name": seek.name, "game": seek.game}
            if seek.properties:
                seeker["properties"] = from_json(seek.properties)
            seekers.append(seeker)
        return {"seekers": seekers, "total": len(self.listed)}

    def take_notice(self, notice: Notice) -> None:
        known = self.listed.get(notice.uid)
        seek = notice.seek
        if known and (seek or known.home == notice.home):
            self._remove(notice.uid)
        if seek:
            if known and known.home == notice.home and known.seek.ticket == seek.ticket:
                since = known.seek.since
            else:
                # From the home's clock to this lane's.
                since = seek.since + (self._batch.now - notice.clock)
            listed = Listed(home=notice.home, seek=replace(seek, since=since))
            self._add(listed)
            # This lane's own seeks are among its items.
            if notice.home != POOL:
                self._batch.notes[_NOTE + seek.uid] = pack(listed)

    def take_group(self, now: float) -> list[Listed]:
        group = self.queues.next_group(now) or []
        return [self._remove(seek.uid) for seek in group]

    def _add(self, listed: Listed) -> None:
        self.listed[listed.seek.uid] = listed
        self.queues.add(listed.seek)

    def _remove(self, uid: str) -> Listed:
        listed = self.listed.pop(uid)
        self.queues.remove(listed.seek)
        if listed.home != POOL:
            self._batch.notes[_NOTE + uid] = None
        return listed
