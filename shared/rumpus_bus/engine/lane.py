"""One lane as its owner holds it: entries go in, and commits come out. It does no I/O."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Set
from contextlib import suppress
from typing import Any

import structlog
from msgspec import Raw, ValidationError

from rumpus import frames
from rumpus.messages import Refused
from rumpus.records import NewerFormat, decoder_of, pack
from rumpus_bus import keys
from rumpus_bus.engine.batch import BYTES_A_REQUEST, SECONDS_A_REQUEST, Batch, Wary
from rumpus_bus.engine.commit import WITHHELD, Commit
from rumpus_bus.engine.machine import MachineFactory
from rumpus_bus.engine.outbox import Outbox
from rumpus_bus.engine.stopwatch import STOPWATCH
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, UnknownAsk
from rumpus_bus.messages.entries import Commands, Envelope, Farewell, Receipt, read_entry
from rumpus_bus.messages.updates import RESET, Update
from rumpus_bus.stored.counts import Counts, Figures
from rumpus_bus.stored.progress import Peer, Position

CLOCK_STORED_EVERY_SECONDS = 2
SETTLING_SECONDS = CLOCK_STORED_EVERY_SECONDS + 1
"""An owner that lasts this long is past whatever killed the one before."""
QUIET_SECONDS = 2.5
"""A pulse or a heart comes at least every 2 s. After this, the gateway is asked for one."""
LATE_SECONDS = 3
"""A longer silence was a stall."""
SILENCE_SECONDS = 8
"""On the lane's clock. After it, a gateway is taken for dead."""

_NOTE = "note:"

log = structlog.get_logger()


class Lane:
    def __init__(
        self,
        id: LaneId,
        progress: dict[str, bytes],
        items: dict[str, bytes],
        make_machine: MachineFactory,
        orphaned: bool = False,
    ) -> None:
        self.id = id
        self.entries: deque[tuple[bytes, bytes]] = deque()
        """Read from the stream, and not yet wholly applied."""
        self.horizon = 0.0
        """Every entry written before this time on the lane's clock has been read."""
        self._fence = progress["fence"]
        # As unique as random ones, since this load's is random, and with no system call.
        self._fences = map(self._fence.__add__, (b"+%d" % number for number in itertools.count()))
        self._position = Position.unpack(progress["position"]) if "position" in progress else Position()
        self._peers = self._position.peers
        self._strangers: dict[str, int] = {}
        """Gateways to tell that this incarnation of theirs is unknown."""
        self._figures: Figures | None = None
        self._outbox = Outbox(id, progress)
        self._advanced = True
        notes = {name.removeprefix(_NOTE): note for name, note in progress.items() if name.startswith(_NOTE)}
        wary = Wary(max(int(progress.get("wary", 0)), orphaned))
        self.batch = Batch(id.partition, self._position.clock, self._peers, notes, wary)
        self.resumed = False
        self.due = -math.inf
        """When it next needs work, on its clock, if no entry comes."""
        self._has_withheld = WITHHELD in progress
        self._settles_at: float | None = self.batch.now + SETTLING_SECONDS
        self.machine = make_machine(self.batch, items)
        self._read_command, self._read_letter = map(decoder_of, (self.machine.commands, self.machine.letters))

    @property
    def cursor(self) -> bytes:
        return self._position.cursor

    @property
    def has_gateways(self) -> bool:
        return bool(self._peers)

    def check_fence(self) -> None:
        """Commit even with nothing to store, to learn whether another has owned the lane meanwhile."""
        self._advanced, self.due = True, -math.inf

    def hear(self, pulses: Set[str]) -> None:
        """These gateways have a pulse. One that has been asked for a heart must still send it."""
        batch = self.batch
        for gateway in (self._peers.keys() & pulses) - batch.probed:
            peer = self._peers[gateway]
            if batch.now - peer.heard <= QUIET_SECONDS:
                peer.heard = batch.now

    def _mind_gateways(self) -> None:
        """Ask after those that have gone quiet, and drop those that stay so."""
        quiet_since = self.horizon - QUIET_SECONDS
        for gateway, peer in [each for each in self._peers.items() if each[1].heard <= quiet_since]:
            if peer.heard > self.horizon - SILENCE_SECONDS:
                self.batch.probe(gateway)
            else:
                self._strangers[gateway] = peer.incarnation
                self._drop(gateway)

    def work(self, until: float, sweeping: bool = True) -> None:
        """Apply entries, then timers, until the batch is full or `time.perf_counter` passes `until`."""
        entries, position, begun = self.entries, self._position, self._position.begun
        if not self.resumed:
            self.resumed = True
            self.machine.resume()
            # The number of this update shows a gateway whether it has missed the last owner's last.
            for gateway in self._peers:
                self.batch.probe(gateway)
        while entries:
            entry_id, packed = entries[0]
            self._advanced = True
            if entry_id != begun.entry_id:
                begun.entry_id, begun.applied = entry_id, 0
            if not self._apply(entry_id, packed, until):
                return
            entries.popleft()
            position.cursor = entry_id
        if sweeping:
            self._mind_gateways()
        if self._outbox:
            self._outbox.forget_before(_milliseconds(self.cursor))
            for letter_id in self._outbox.overdue(self.horizon):
                self._settle(letter_id, accepted=False)
        self.machine.run_timers(self.horizon, until)
        self.due = math.inf if (deadline := self.machine.deadline()) is None else deadline

    def _apply(self, entry_id: bytes, packed: bytes, until: float) -> bool:
        """Returns false if the batch ended partway through the entry."""
        entry = None
        try:
            match entry := read_entry(packed):
                case Commands() if self._position.begun.applied or self._admit(entry):
                    return self._handle(entry.commands, until)
                case Envelope():
                    self._receive(entry, _milliseconds(entry_id))
                case Receipt():
                    self._settle(entry.id, entry.accepted)
        except NewerFormat:
            raise
        except Exception:
            # Reloading would only meet the same entry again, and stop the lane for ever.
            log.exception("an entry was skipped", lane=self.id.stream, entry=entry_id.decode())
            if isinstance(entry, Commands) and entry.gateway in self._peers:
                # The rest of its requests go unanswered, which it must not miss.
                self._strangers[entry.gateway] = entry.incarnation
                self._drop(entry.gateway)
        return True

    def _admit(self, entry: Commands) -> bool:
        """Accept only the next entry of a gateway's latest incarnation."""
        gateway, incarnation, parting = entry.gateway, entry.incarnation, type(entry) is Farewell
        peer = self._peers.get(gateway)
        if peer and incarnation < peer.incarnation:
            return False
        if peer and (incarnation > peer.incarnation or entry.number != peer.received + 1 or parting):
            self._drop(gateway)
            peer = None
        if peer is None:
            if entry.number != 1 or parting:
                self._strangers[gateway] = incarnation
                return False
            peer = self._peers[gateway] = Peer(incarnation)
        elif self.batch.now - peer.heard > LATE_SECONDS:
            self.machine.excuse_gateway(gateway)
        peer.received = entry.number
        peer.heard = self.batch.wrote[gateway] = self.batch.now
        self.batch.probed.discard(gateway)
        # Every entry is answered, if only by an empty update: that is how a gateway finds a gap.
        self.batch.updates[gateway]
        return True

    def _handle(self, commands: list[Raw], until: float) -> bool:
        batch, begun = self.batch, self._position.begun
        started = time.perf_counter()
        for packed in commands[begun.applied :]:
            batch.bytes_sent = 0
            if command := self._understand(packed, self._read_command):
                self.machine.handle(command)
            else:
                self._refuse(packed)
            begun.applied += 1
            ended = time.perf_counter()
            if ended - started > SECONDS_A_REQUEST or batch.bytes_sent > BYTES_A_REQUEST:
                cpu = STOPWATCH.cpu_since(started)
                if isinstance(command, Ask):
                    batch.charge(command.connection, min(ended - started, cpu), batch.bytes_sent)
            if batch.full or ended > until:
                return False
            started = ended
        return True

    def _understand(self, packed: Raw, read: Callable[[Raw], Any]) -> Any:
        """A command or a letter, or else None."""
        try:
            return read(packed)
        except ValidationError as error:
            log.error("refused what this release does not know", lane=self.id.stream, problem=str(error))
            return None

    def _refuse(self, packed: Raw) -> None:
        with suppress(ValidationError):
            ask = decoder_of(UnknownAsk)(packed)
            refused = Refused("unavailable", "The server is being upgraded. Try again in a little while.")
            self.batch.answer(ask.connection, frames.refusal(ask.kind, ask.request_id, refused))

    def _drop(self, gateway: str) -> None:
        del self._peers[gateway]
        self.machine.drop_gateway(gateway)
        self.batch.updates.pop(gateway, None)
        self.batch.probed.discard(gateway)
        self.batch.wrote.pop(gateway, None)
        self._advanced = True

    def _receive(self, envelope: Envelope, written_ms: int) -> None:
        accepted = self._outbox.verdict(envelope, written_ms)
        if accepted is None:
            letter = self._understand(envelope.letter, self._read_letter)
            accepted = letter is not None and self.machine.receive(letter)
            self._outbox.remember(envelope, accepted)
        if envelope.sender:
            self._outbox.mail.append((envelope.sender, pack(Receipt(id=envelope.id, accepted=accepted))))

    def _settle(self, letter_id: str, accepted: bool) -> None:
        packed = self._outbox.withdraw(letter_id)
        if packed and (letter := self._understand(packed, self._read_letter)):
            self.machine.settle(letter, accepted)

    def take_commit(self, redis_ms: int = 0) -> Commit | None:
        """What has been done since the last one. If it fails, this object is of no further use."""
        batch, outbox, position = self.batch, self._outbox, self._position
        if batch.letters:
            latest = max(redis_ms, _milliseconds(self.entries[0][0] if self.entries else position.cursor))
            for to, letter in batch.letters:
                outbox.post(to, letter, batch.now, latest)
        if outbox:
            outbox.send_due(batch.now)
        settles = self._settles_at is not None and self.horizon > self._settles_at and not self.entries
        if not (
            self._advanced
            or settles
            or batch.items
            or batch.notes
            or batch.updates
            or outbox.changes
            or outbox.mail
        ):
            clock_is_old = batch.now - position.clock > CLOCK_STORED_EVERY_SECONDS
            if not clock_is_old or self.due == math.inf:
                return None
        messages = self._messages()
        fence, self._fence = self._fence, next(self._fences)
        self._advanced, position.clock = False, batch.now
        progress: dict[str, bytes | None] = {
            "fence": self._fence,
            "position": pack(position),
            "cursor_ms": position.cursor.partition(b"-")[0],
        }
        if self._settles_at is not None:
            progress["wary"] = None if settles else b"%d" % Wary.VANISHED
        if self._has_withheld:
            self._has_withheld, progress[WITHHELD] = False, None
        if settles:
            self._settles_at, batch.culprits = None, set()
        for name, note in batch.notes.items():
            progress[_NOTE + name] = note
        commit = Commit(
            lane=self.id,
            fence=fence,
            cursor=position.cursor,
            progress=progress | outbox.changes,
            items=batch.items,
            codes=batch.codes,
            counts=self._changed_counts(),
            messages=messages,
            mail=outbox.mail,
            results=batch.results,
        )
        batch.clear()
        outbox.changes, outbox.mail = {}, []
        return commit

    def _changed_counts(self) -> dict[str, bytes]:
        figures = self.machine.figures()
        if figures == self._figures:
            return {}
        self._figures = figures
        return {self.id.service: pack(Counts(figures=figures))}

    def _messages(self) -> list[str | bytes]:
        service, partition = self.id.service, self.id.partition
        messages = self.batch.answers
        while self._strangers:
            gateway, incarnation = self._strangers.popitem()
            reset = Update(service=service, incarnation=incarnation, number=RESET)
            messages += keys.channel(partition, gateway), pack(reset)
        for gateway, update in self.batch.updates.items():
            if peer := self._peers.get(gateway):
                peer.sent += 1
                update.service, update.incarnation, update.number = service, peer.incarnation, peer.sent
                messages += keys.channel(partition, gateway), pack(update)
        return messages


def _milliseconds(entry_id: bytes) -> int:
    """When Redis wrote the entry."""
    return int(entry_id.partition(b"-")[0])
