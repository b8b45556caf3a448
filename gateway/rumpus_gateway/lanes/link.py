"""The gateway's link to one lane: numbered entries go up, and numbered updates come down. It does no I/O.

There is one way to recover. On any doubt the link starts a new incarnation, and the sockets that relied on
the old one are closed. Their clients come back and are sent the whole state.
"""

from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeVarTuple

from msgspec import Raw

from rumpus.messages import Sentence
from rumpus.records import pack
from rumpus_bus.errors import NotApplied
from rumpus_bus.keys import LaneId
from rumpus_bus.loops import note_fault
from rumpus_bus.messages.commands import Ask, Command, TurnedAway
from rumpus_bus.messages.entries import Commands
from rumpus_bus.messages.updates import RESET, Update
from rumpus_gateway.lanes.places import Places

LARGEST_ENTRY = 256 * 1024

# Translators: Its memory is full.
OUT_OF_MEMORY = Sentence("The server is out of room. Try again in a little while.")
UNREACHABLE = Sentence("The server cannot take that just now. Try again in a moment.")


Arguments = TypeVarTuple("Arguments")
OnWritten = Callable[[int | BaseException], None]
"""A callback that is given an entry's time, or 0 if its stream is full, or the error that stopped it."""


class LinkIO(Protocol):
    """The I/O that a link needs done for it. `Links` provides it."""

    def append(self, lane: LaneId, entry: bytes, even_if_full: bool, then: OnWritten) -> None: ...
    def obstacle(self, lane: LaneId) -> Sentence | None: ...
    def flush_soon(self, link: "Link") -> None: ...
    def refuse(self, connection: str, message: Sentence) -> None: ...
    def recover(self, lane: LaneId, reason: str) -> None: ...


class Link:
    def __init__(self, lane: LaneId, gateway_id: str, places: Places, io: LinkIO) -> None:
        self.lane = lane
        self._gateway_id = gateway_id
        self._places = places
        self._io = io
        self.incarnation = 1
        """The gateway's heartbeat carries it, and so tells the owner of each new one."""
        self._last_entry = self._last_update = 0
        """Entries and updates are each numbered from 1 within an incarnation."""
        self._pending: list[Command] = []
        self._writing = False
        self._entry_due = False
        """Whether an entry must be written even if it is empty."""
        self.flushed_at = 0.0
        self._owed_since: float | None = None
        """Since when the link has had something to say and no update, if it is so now."""

    @property
    def settled(self) -> bool:
        """Whether Redis has all that there is to say."""
        return not self._pending and not self._writing

    def send(self, command: Command) -> None:
        """An `Ask` may be refused. Any other is kept until Redis takes it, or the incarnation ends."""
        self._pending.append(command)
        self._io.flush_soon(self)

    def send_empty_entry(self) -> None:
        """It shows the owner that this gateway lives, and its update shows that the lane is served."""
        self._entry_due = True
        self._io.flush_soon(self)

    def tick(self, now: float, timeout: float, idle_seconds: float) -> None:
        if self._pending or self._entry_due:
            # An earlier write was not possible.
            self._io.flush_soon(self)
        if self._owed_since is not None:
            if now - self._owed_since > timeout:
                self.reset("no answer")
        elif self._last_entry and now - self.flushed_at > idle_seconds and self._is_unused():
            # The owner then forgets this gateway.
            self._start_incarnation()

    def flush(self, now: float) -> None:
        """Write the pending commands as one entry.

        It does not wait for the last entry's update, or gateway and worker would idle in turn.
        """
        if self._writing or not (self._pending or self._entry_due):
            return
        self.flushed_at = now
        if self._owed_since is None:
            self._owed_since = now
        if obstacle := self._io.obstacle(self.lane):
            self._turn_away(self._take(len(self._pending)), obstacle)
            return
        count = len(self._pending)
        packed = pack(self._pending)
        while len(packed) > LARGEST_ENTRY and count > 1:
            count //= 2
            packed = pack(self._pending[:count])
        taken = self._take(count)
        entry = Commands(
            gateway=self._gateway_id,
            incarnation=self.incarnation,
            number=self._last_entry + 1,
            commands=Raw(packed),
        )
        then = partial(self._on_written, self.incarnation, taken, self._entry_due)
        self._writing = True
        self._entry_due = False
        has_requests = Ask in map(type, taken)
        self._io.append(self.lane, pack(entry), not has_requests, partial(self.run, then))

    def accept(self, update: Update) -> bool:
        """Whether this is the update that comes next."""
        if update.incarnation != self.incarnation:
            return False
        if update.number == RESET:
            self.reset("forgotten by the owner")
            return False
        if update.number <= self._last_update:
            # A new owner publishes the last commit's updates again.
            return False
        if update.number > self._last_update + 1:
            self.reset("a gap in the updates")
            return False
        self._last_update = update.number
        self._owed_since = None
        if update.ping:
            self.send_empty_entry()
        return True

    def run(self, work: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
        """Do something to this link. A fault leaves it in doubt, and costs no other link."""
        try:
            work(*arguments)
        except Exception:
            note_fault("serving a link")
            self.reset("a fault")

    def reset(self, reason: str) -> None:
        self._pending = []
        self._start_incarnation()
        self._io.recover(self.lane, reason)

    def _is_unused(self) -> bool:
        return self.settled and not self._places.in_use(self.lane)

    def _start_incarnation(self) -> None:
        self.incarnation += 1
        self._last_entry = self._last_update = 0
        self._writing = self._entry_due = False
        self._owed_since = None

    def _take(self, count: int) -> list[Command]:
        taken, self._pending = self._pending[:count], self._pending[count:]
        return taken

    def _on_written(
        self, incarnation: int, taken: list[Command], was_due: bool, outcome: int | BaseException
    ) -> None:
        if incarnation != self.incarnation:
            return
        self._writing = False
        if isinstance(outcome, int) and outcome > 0:
            self._last_entry += 1
            if self._pending or self._entry_due:
                self._io.flush_soon(self)
            return
        if isinstance(outcome, BaseException) and not isinstance(outcome, NotApplied):
            self.reset("a write of unknown outcome")
            return
        if was_due:
            self._entry_due = True
        if isinstance(outcome, NotApplied) and outcome.out_of_memory:
            self._turn_away(taken + self._take(len(self._pending)), OUT_OF_MEMORY, outage=True)
            # Redis still takes an entry that has no request in it.
            self._io.flush_soon(self)
        else:
            self._turn_away(taken, UNREACHABLE, outage=True)

    def _turn_away(self, unsent: list[Command], message: Sentence, outage: bool = False) -> None:
        """Refuse the requests, and keep the rest. In an `outage` the room's clocks may be running."""
        kept = [command for command in unsent if not isinstance(command, Ask)]
        for ask in unsent:
            if isinstance(ask, Ask) and self._places.stop_waiting(ask.connection, self.lane):
                room = self._places.room_of(ask.connection)
                if outage and ask.kind == "join":
                    kept.append(TurnedAway(ask.place, ask.uid))
                elif outage and room and room.lane == self.lane:
                    kept.append(TurnedAway(room.name, ask.uid))
                self._io.refuse(ask.connection, message)
        self._pending = kept + self._pending
        if not (self._pending or self._entry_due or self._places.is_awaited(self.lane)):
            self._owed_since = None
