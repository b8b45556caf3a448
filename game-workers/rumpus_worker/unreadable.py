"""Rooms that this code cannot read. Each stays in Redis for code that can, but not for ever."""

from contextlib import suppress

import msgspec

from rumpus import frames
from rumpus.messages import Refused
from rumpus.messages.pushes import RoomClosed
from rumpus.records import NewerFormat, Stored, pack
from rumpus.room.storage import snapshot
from rumpus_bus.engine import Batch
from rumpus_bus.messages.connections import GATEWAY_ID_LENGTH
from rumpus_bus.stored.sleepers import Sleeper
from rumpus_worker.announcer import Announcer
from rumpus_worker.luggage import Luggage


class Absence(Stored, kw_only=True):
    """What a room has missed."""

    since: float
    gone: list[str] = []
    """The ids of the connections, and of the whole gateways, that have gone."""

    def has_lost(self, connection: str) -> bool:
        return connection in self.gone or connection[:GATEWAY_ID_LENGTH] in self.gone


class UnreadableRooms:
    def __init__(
        self, batch: Batch, luggage: Luggage, announcer: Announcer, lifetime: float, stored: dict[str, bytes]
    ) -> None:
        self.rooms: dict[str, bytes] = {}
        self.newer: set[str] = set()
        """Those stored by a later version of the game, or of Rumpus."""
        self.slept: set[str] = set()
        """Those that have been asleep, and so have nobody in them."""
        self.absences = {
            gid: Absence.unpack(note) for gid, note in batch.loaded_notes.items() if gid.isalnum()
        }
        self._batch = batch
        self._luggage = luggage
        self._announcer = announcer
        self._lifetime = lifetime
        for gid in self.absences.keys() - stored.keys():
            self.forget(gid)

    def put(self, gid: str, stored: bytes, newer: bool) -> None:
        self.rooms[gid] = stored
        if newer:
            self.newer.add(gid)
        if gid not in self.absences:
            self.absences[gid] = Absence(since=self._batch.now)
            self._batch.notes[gid] = pack(self.absences[gid])

    def expiry(self, gid: str) -> float:
        return self.absences[gid].since + self._lifetime

    def refusal(self, gid: str) -> Refused:
        return Refused(
            "unavailable",
            "This room is kept, but cannot be read just now: a newer version of the game stored it."
            if gid in self.newer
            else "This room is kept, but cannot be read just now: the game has changed.",
        )

    def note_gone(self, gid: str, gone: str) -> None:
        absence = self.absences[gid]
        if gone.encode() in self.rooms[gid] and gone not in absence.gone:
            absence.gone.append(gone)
            self._batch.notes[gid] = pack(absence)

    def forget(self, gid: str) -> Absence:
        self._batch.notes[gid] = None
        return self.absences.pop(gid)

    def can_sleep(self, gid: str) -> bool:
        if gid in self.slept:
            return True
        try:
            state = snapshot.read(self.rooms[gid]).state
        except (NewerFormat, msgspec.DecodeError):
            return False
        return not (state.jobs or state.switch) and all(map(self.absences[gid].has_lost, state.connections()))

    def hand_over(self, gid: str, tried_by: bytes) -> Sleeper:
        """Forget a room that is going to sleep, and return all that was known of it."""
        newer = gid in self.newer
        return Sleeper(room=self._remove(gid), absence=pack(self.forget(gid)), newer=newer, tried_by=tried_by)

    def restore(self, gid: str, absence: bytes) -> None:
        if absence:
            self.absences[gid] = Absence.unpack(absence)
            self._batch.notes[gid] = absence

    def delete(self, gid: str) -> None:
        batch, stored = self._batch, self._remove(gid)
        self._luggage.discard(gid)
        self._announcer.deleted_unread(gid, stored)
        absence = self.forget(gid)
        batch.items[gid] = batch.codes[gid] = None
        with suppress(NewerFormat, msgspec.DecodeError):
            inside = snapshot.read(stored).state.connections()
            connections = [each for each in inside if not absence.has_lost(each)]
            batch.send(frames.push(RoomClosed(reason="closed"), gid), connections)
            for connection in connections:
                batch.set_place(connection, gid, inside=False)

    def _remove(self, gid: str) -> bytes:
        self.newer.discard(gid)
        self.slept.discard(gid)
        return self.rooms.pop(gid)
