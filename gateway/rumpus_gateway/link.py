"""The gateway's link to one lane: numbered entries go up, and numbered updates come down.

There is one way to recover. On any doubt the link starts a new incarnation, and closes the sockets that
relied on the old one. Their clients come back and are sent the whole state.
"""

import asyncio
import time
from collections.abc import Callable
from functools import partial

import structlog

from rumpus.messages import Refused
from rumpus_bus import envelopes
from rumpus_bus.bus import Bus
from rumpus_bus.envelopes import Command, Update
from rumpus_bus.errors import NotApplied
from rumpus_bus.keys import Lane
from rumpus_gateway import meters
from rumpus_gateway.incoming import Incoming
from rumpus_gateway.session import SERVICE_RESTART, Session

HEART_SECONDS = 1.5
PATIENCE_SECONDS = 10

_LARGEST_ENTRY = 256 * 1024
_COMMAND_OVERHEAD = 128

OUT_OF_MEMORY = "The server is out of room. Try again in a little while."
UNREACHABLE = "The server cannot take that just now. Try again in a moment."

log = structlog.get_logger()

_Pending = tuple[Command, Session | None, int]
"""A command, the session that awaits its answer, and about how many bytes it has."""


class Link:
    def __init__(
        self,
        lane: Lane,
        bus: Bus,
        gateway_id: str,
        obstacle: Callable[[Lane], str | None],
        flush_soon: Callable[["Link"], None],
    ) -> None:
        self.lane = lane
        self.inside: set[Session] = set()
        """Those with a room or a seek here."""
        self.waiting: dict[str, Session] = {}
        """Those with a request here, by connection."""
        self._bus = bus
        self._gateway_id = gateway_id
        self._obstacle = obstacle
        self._flush_soon = flush_soon
        self._incarnation = 1
        self._written = self._received = 0
        """The numbers of the last entry and the last update."""
        self._writing = self._heart_due = False
        self._owed_since: float | None = None
        """Since when there has been something to say, and no update."""
        self._pending: list[_Pending] = []
        self._last_written = 0.0

    @property
    def settled(self) -> bool:
        """Whether Redis has all that there is to say."""
        return not self._pending and not self._writing

    def ask(self, session: Session, request: Incoming, place: str, data: bytes) -> None:
        """Hand on a request, whose answer will come in an update."""
        if session.closed:
            return
        command = envelopes.ask(session.id, session.uid, session.name, place, request.kind, request.id, data)
        self.waiting[session.id] = session
        session.asked = self, place
        self._pending.append((command, session, len(data) + _COMMAND_OVERHEAD))
        self._flush_soon(self)

    def tell(self, command: Command) -> None:
        """Send what needs no answer. It is kept until Redis takes it, or the incarnation ends."""
        self._pending.append((command, None, _COMMAND_OVERHEAD))
        self._flush_soon(self)

    def beat(self) -> None:
        self._heart_due = True
        self._flush_soon(self)

    def tick(self, now: float) -> None:
        if self._owed_since is not None and now - self._owed_since > PATIENCE_SECONDS:
            self.reset("no answer")
        elif self._pending or self._heart_due:
            self._flush_soon(self)
        elif self._written and now - self._last_written > HEART_SECONDS:
            if self.inside or self.waiting:
                self.beat()
            elif self._owed_since is None and not self._writing:
                # The owner will forget a silent gateway, so the next entry must be a first one.
                self._start_incarnation()

    def flush(self) -> None:
        if self._writing or not (self._pending or self._heart_due):
            return
        self._last_written = time.monotonic()
        if self._owed_since is None:
            self._owed_since = self._last_written
        if obstacle := self._obstacle(self.lane):
            pending, self._pending = self._pending, []
            self._turn_away(pending, obstacle)
            return
        taken = self._take_an_entrys_worth()
        commands = [command for command, _, _ in taken]
        entry = envelopes.pack("commands", self._gateway_id, self._incarnation, self._written + 1, commands)
        self._writing, self._heart_due = True, False
        outcome = self._bus.append(self.lane, entry, even_if_full=not any(session for _, session, _ in taken))
        outcome.add_done_callback(partial(self._on_written, self._incarnation, taken))

    def accept(self, update: Update) -> bool:
        """Whether this is the update that comes next."""
        if update.incarnation != self._incarnation:
            return False
        if update.number != self._received + 1:
            self.reset(
                "forgotten by the owner" if update.number == envelopes.RESET else "a gap in the updates"
            )
            return False
        self._received, self._owed_since = update.number, None
        if update.probe:
            self.beat()
        return True

    def reset(self, reason: str) -> None:
        reached_owner = self._written > 0 or self._writing
        self._pending = []
        self._start_incarnation()
        self._recover(reason)
        if reached_owner:
            # So that the owner drops the old connections at once.
            self.beat()

    def _recover(self, reason: str) -> None:
        doubtful = self.inside.union(self.waiting.values())
        self.inside, self.waiting = set(), {}
        if doubtful:
            meters.RESETS[self.lane.service] += len(doubtful)
            log.warning("closing sockets", lane=self.lane.stream, reason=reason, sockets=len(doubtful))
        for session in doubtful:
            session.socket.close(SERVICE_RESTART)

    def _start_incarnation(self) -> None:
        self._incarnation += 1
        self._written = self._received = 0
        self._writing = self._heart_due = False
        self._owed_since = None

    def _take_an_entrys_worth(self) -> list[_Pending]:
        count = size = 0
        for _, _, command_size in self._pending:
            count += 1
            size += command_size
            if size > _LARGEST_ENTRY:
                break
        taken, self._pending = self._pending[:count], self._pending[count:]
        return taken

    def _on_written(self, incarnation: int, taken: list[_Pending], outcome: asyncio.Future[int]) -> None:
        error = outcome.exception()
        if incarnation != self._incarnation:
            return
        if error and not isinstance(error, NotApplied):
            self.reset("a write of unknown outcome")
            return
        self._writing = False
        if error or not outcome.result():
            out_of_memory = isinstance(error, NotApplied) and error.out_of_memory
            self._turn_away(taken, OUT_OF_MEMORY if out_of_memory else UNREACHABLE, outage=True)
            if out_of_memory:
                self._write_notices_alone()
            return
        self._written += 1
        if self._pending or self._heart_due:
            self._flush_soon(self)

    def _write_notices_alone(self) -> None:
        """Redis takes these when it is out of memory, but not in an entry with requests."""
        pending, self._pending = self._pending, []
        self._turn_away(pending, OUT_OF_MEMORY, outage=True)
        self._heart_due = True
        self.flush()

    def _turn_away(self, unsent: list[_Pending], message: str, outage: bool = False) -> None:
        """Refuse the requests, and keep the rest. In an `outage` the room's clocks may be running."""
        kept = [each for each in unsent if each[1] is None]
        for _, session, _ in unsent:
            if session and self.waiting.pop(session.id, None):
                if outage and session.room is self:
                    kept.append((envelopes.turned_away(session.gid, session.uid), None, _COMMAND_OVERHEAD))
                session.refuse(Refused("unavailable", message))
        self._pending[:0] = kept
        if not (self._pending or self._heart_due or self.waiting):
            self._owed_since = None


class PresenceLink(Link):
    """Nothing comes down it, so after a doubt it is enough to say again who is online."""

    def _recover(self, reason: str) -> None:
        for session in self.inside:
            self.tell(envelopes.online(session.id, session.uid))
