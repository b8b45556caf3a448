"""The gateway's link to one lane: numbered entries go up, and numbered updates come down. It does no I/O.

There is one way to recover. On any doubt the link starts a new incarnation, and the sockets that relied on
the old one are closed. Their clients come back and are sent the whole state.
"""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from msgspec import Raw

from rumpus.records import pack
from rumpus_bus.errors import NotApplied
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, Command, TurnedAway
from rumpus_bus.messages.entries import Commands, Farewell
from rumpus_bus.messages.updates import RESET, Update
from rumpus_gateway.lanes.places import Places

HEART_SECONDS = 1.5
PATIENCE_SECONDS = 10
LARGEST_ENTRY = 256 * 1024

OUT_OF_MEMORY = "The server is out of room. Try again in a little while."
UNREACHABLE = "The server cannot take that just now. Try again in a moment."


Written = Callable[[int | BaseException], None]
"""Is told an entry's time, or 0 if its stream is full, or what went wrong."""


class Outside(Protocol):
    """What a link needs done for it."""

    def append(self, lane: LaneId, entry: bytes, even_if_full: bool, then: Written) -> None: ...
    def obstacle(self, lane: LaneId) -> str | None: ...
    def flush_soon(self, link: "Link") -> None: ...
    def refuse(self, connection: str, message: str) -> None: ...
    def recover(self, lane: LaneId, reason: str) -> None: ...


class Link:
    def __init__(self, lane: LaneId, gateway_id: str, places: Places, outside: Outside) -> None:
        self.lane = lane
        self._gateway_id = gateway_id
        self._places = places
        self._outside = outside
        self._incarnation = 1
        self._written = self._received = 0
        """The numbers of the last entry and the last update."""
        self._writing = self._heart_due = self._parting = False
        self._lingering = False
        """Whether the owner may hold an earlier incarnation, which the gateway's pulse would keep alive."""
        self._owed_since: float | None = None
        """Since when there has been something to say, and no update."""
        self._pending: list[Command] = []
        self.last_written = 0.0

    @property
    def settled(self) -> bool:
        """Whether Redis has all that there is to say."""
        return not self._pending and not self._writing

    def send(self, command: Command) -> None:
        """An `Ask` may be refused. Any other is kept until Redis takes it, or the incarnation ends."""
        if self._parting:
            self._start_incarnation()
        self._pending.append(command)
        self._outside.flush_soon(self)

    def tick(self, now: float, patience: float = PATIENCE_SECONDS, has_pulse: bool = False) -> bool:
        """Returns whether it is in use, and has been silent for long enough to `beat`."""
        if self._owed_since is not None and now - self._owed_since > patience:
            self.reset("no answer")
        elif self._pending or self._heart_due:
            self._outside.flush_soon(self)
        elif self._lingering and not self._written:
            if not self._writing and not self._outside.obstacle(self.lane):
                self.beat()
        elif self._written and now - self.last_written > HEART_SECONDS:
            if self._places.in_use(self.lane):
                return True
            if self._owed_since is None and not self._writing:
                self._parting = has_pulse
                # Going by no pulse, an owner forgets a silent gateway, so the next entry must be a first one.
                self.beat() if has_pulse else self._start_incarnation(forgotten=True)
        return False

    def flush(self, now: float) -> None:
        """It does not wait for the last entry's update, or gateway and worker would idle in turn."""
        pending = self._pending
        if self._writing or not (pending or self._heart_due):
            return
        self.last_written = now
        if self._owed_since is None:
            self._owed_since = now
        if obstacle := self._outside.obstacle(self.lane):
            self._turn_away(self._take(len(pending)), obstacle)
            return
        packed, size, asks = [], 0, False
        for command in pending:
            packed.append(raw := Raw(pack(command)))
            asks = asks or isinstance(command, Ask)
            if (size := size + len(raw)) > LARGEST_ENTRY:
                break
        entry = (Farewell if self._parting else Commands)(
            gateway=self._gateway_id, incarnation=self._incarnation, number=self._written + 1, commands=packed
        )
        self._writing, self._heart_due = True, False
        then = partial(self._on_written, self._incarnation, self._take(len(packed)))
        self._outside.append(self.lane, pack(entry), not asks, then)

    def accept(self, update: Update) -> bool:
        """Whether this is the update that comes next."""
        # A new owner publishes the last commit's updates again.
        if update.incarnation != self._incarnation or RESET < update.number <= self._received:
            return False
        if update.number == RESET and self._parting:
            self._start_incarnation(forgotten=True)
            return False
        if update.number != self._received + 1:
            self.reset("forgotten by the owner" if update.number == RESET else "a gap in the updates")
            return False
        self._received, self._owed_since = update.number, None
        if update.probe:
            self.beat()
        return True

    def reset(self, reason: str) -> None:
        reached_owner = self._written > 0 or self._writing
        self._pending = []
        self._start_incarnation()
        self._outside.recover(self.lane, reason)
        if reached_owner:
            # So that the owner drops the old connections at once.
            self.beat()

    def beat(self) -> None:
        self._heart_due = True
        self._outside.flush_soon(self)

    def _start_incarnation(self, forgotten: bool = False) -> None:
        self._lingering = not forgotten and (self._lingering or self._written > 0 or self._writing)
        self._incarnation += 1
        self._written = self._received = 0
        self._writing = self._heart_due = self._parting = False
        self._owed_since = None

    def _take(self, count: int) -> list[Command]:
        taken, self._pending = self._pending[:count], self._pending[count:]
        return taken

    def _on_written(self, incarnation: int, taken: list[Command], outcome: int | BaseException) -> None:
        if incarnation != self._incarnation:
            return
        if isinstance(outcome, BaseException) and not isinstance(outcome, NotApplied):
            self.reset("a write of unknown outcome")
            return
        self._writing = False
        if type(outcome) is int and outcome:
            self._written += 1
            if self._pending or self._heart_due:
                self._outside.flush_soon(self)
        elif isinstance(outcome, NotApplied) and outcome.out_of_memory:
            # Redis still takes hearts and notices, but not in an entry with requests.
            self._turn_away(taken + self._take(len(self._pending)), OUT_OF_MEMORY, outage=True)
            self.beat()
        else:
            self._turn_away(taken, UNREACHABLE, outage=True)

    def _turn_away(self, unsent: list[Command], message: str, outage: bool = False) -> None:
        """Refuse the requests, and keep the rest. In an `outage` the room's clocks may be running."""
        kept = [command for command in unsent if not isinstance(command, Ask)]
        for ask in unsent:
            if isinstance(ask, Ask) and self._places.stop_waiting(ask.connection, self.lane):
                if outage and (room := self._places.room_of(ask.connection)) and room.lane == self.lane:
                    kept.append(TurnedAway(room.name, ask.uid))
                self._outside.refuse(ask.connection, message)
        self._pending[:0] = kept
        if not (self._pending or self._heart_due or self._places.is_awaited(self.lane)):
            self._owed_since = None
