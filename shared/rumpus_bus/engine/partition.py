"""One lane as its owner holds it: entries go in, and commits come out. It does no I/O."""

import itertools
import time
from collections import deque
from typing import Any

import structlog

from rumpus.records import NewerFormat
from rumpus_bus import envelopes, keys
from rumpus_bus.counts import Figures
from rumpus_bus.engine.batch import BYTES_A_REQUEST, SECONDS_A_REQUEST, Batch
from rumpus_bus.engine.commit import Commit
from rumpus_bus.engine.machine import MachineFactory
from rumpus_bus.engine.outbox import Outbox
from rumpus_bus.engine.peers import LATE_SECONDS, SILENCE_SECONDS, Peer
from rumpus_bus.envelopes import Command
from rumpus_bus.keys import Lane

CLOCK_STORED_EVERY_SECONDS = 2

_START = envelopes.pack(b"0-0", (b"", 0), 0.0, {})

log = structlog.get_logger()


class Partition:
    def __init__(
        self, lane: Lane, progress: dict[str, bytes], items: dict[str, bytes], make_machine: MachineFactory
    ) -> None:
        self.lane = lane
        self.entries: deque[tuple[bytes, bytes]] = deque()
        """Read from the stream, and not yet wholly applied."""
        self.horizon = 0.0
        """Every entry written before this time on the lane's clock has been read."""
        self._fence = progress["fence"]
        # As unique as random ones, since this load's is random, and with no system call.
        self._fences = map(self._fence.__add__, (b"+%d" % number for number in itertools.count()))
        stored = envelopes.unpack(progress.get("position", _START))
        self.cursor: bytes = stored[0]
        """The id of the last entry that is wholly applied."""
        self._begun: bytes = stored[1][0]
        self._offset: int = stored[1][1]
        """The entry after it, and how many of its commands are. A restart of Redis can lose that entry."""
        self._stored_clock: float = stored[2]
        self._peers = {gateway: Peer(*fields) for gateway, fields in stored[3].items()}
        self._strangers: dict[str, int] = {}
        self._figures: Figures | None = None
        self._outbox = Outbox(lane, progress)
        self._advanced = True
        self.batch = Batch(self._stored_clock, self._peers)
        self.machine = make_machine(self.batch, items)

    @property
    def has_gateways(self) -> bool:
        return bool(self._peers)

    def check_fence(self) -> None:
        """Commit even with nothing to store, to learn whether another has owned the lane meanwhile."""
        self._advanced = True

    def work(self, until: float) -> None:
        """Apply entries, then timers, until the batch is full or `time.perf_counter` passes `until`."""
        entries = self.entries
        while entries:
            entry_id, packed = entries[0]
            self._advanced = True
            if entry_id != self._begun:
                self._begun, self._offset = entry_id, 0
            if not self._apply(entry_id, packed, until):
                return
            entries.popleft()
            self.cursor = entry_id
        horizon = self.horizon
        for gateway in [
            name for name, peer in self._peers.items() if peer.heard + SILENCE_SECONDS <= horizon
        ]:
            self._drop(gateway)
        if self._outbox:
            self._outbox.forget_before(_milliseconds(self.cursor))
            for letter_id in self._outbox.overdue(horizon):
                self._settle(letter_id, accepted=False)
        self.machine.run_timers(horizon, until)

    def _apply(self, entry_id: bytes, packed: bytes, until: float) -> bool:
        """Returns false if the batch ended partway through the entry."""
        gateway = ""
        try:
            match envelopes.unpack(packed):
                case ["commands", gateway, incarnation, number, commands]:
                    if self._offset or self._admit(gateway, incarnation, number):
                        return self._handle(commands, until)
                case ["letter", letter_id, deadline_ms, sender, body]:
                    self._receive(letter_id, deadline_ms, _milliseconds(entry_id), sender, body)
                case ["receipt", letter_id, accepted]:
                    self._settle(letter_id, accepted)
        except NewerFormat:
            raise
        except Exception:
            # Reloading would only meet the same entry again, and stop the lane for ever.
            log.exception("an entry was skipped", lane=self.lane.stream, entry=entry_id.decode())
            if gateway in self._peers:
                # The rest of its requests go unanswered, which it must not miss.
                self._strangers[gateway] = self._peers[gateway].incarnation
                self._drop(gateway)
        return True

    def _admit(self, gateway: str, incarnation: int, number: int) -> bool:
        """Accept only the next entry of a gateway's latest incarnation."""
        peer = self._peers.get(gateway)
        if peer and incarnation < peer.incarnation:
            return False
        if peer and (incarnation > peer.incarnation or number != peer.received + 1):
            self._drop(gateway)
            peer = None
        if peer is None:
            if number != 1:
                self._strangers[gateway] = incarnation
                return False
            peer = self._peers[gateway] = Peer(incarnation)
        elif self.batch.now - peer.heard > LATE_SECONDS:
            self.machine.excuse_gateway(gateway)
        peer.received, peer.heard, peer.probed = number, self.batch.now, False
        # Every entry is answered, if only by an empty parcel: that is how a gateway finds a gap.
        self.batch.parcels[gateway]
        return True

    def _handle(self, commands: list[Command], until: float) -> bool:
        batch, handle = self.batch, self.machine.handle
        started, cpu_mark = time.perf_counter(), time.thread_time()
        for command in commands[self._offset :]:
            batch.bytes_sent = 0
            handle(command)
            self._offset += 1
            ended = time.perf_counter()
            if ended - started > SECONDS_A_REQUEST or batch.bytes_sent > BYTES_A_REQUEST:
                # The CPU clock is too slow to read each time, but a busy machine is not a player's fault.
                cpu = time.thread_time() - cpu_mark
                if command[0] == "ask":
                    batch.charge(command[1], min(ended - started, cpu), batch.bytes_sent)
                cpu_mark += cpu
            else:
                cpu_mark += ended - started
            if batch.full or ended > until:
                return False
            started = ended
        return True

    def _drop(self, gateway: str) -> None:
        del self._peers[gateway]
        self.machine.drop_gateway(gateway)
        self.batch.parcels.pop(gateway, None)
        self._advanced = True

    def _receive(self, letter_id: str, deadline_ms: int, written_ms: int, sender: Any, body: Command) -> None:
        accepted = self._outbox.verdict(letter_id, deadline_ms, written_ms)
        if accepted is None:
            accepted = self.machine.receive(body)
            self._outbox.remember(letter_id, deadline_ms, accepted)
        if sender:
            self._outbox.mail.append((Lane(*sender), envelopes.pack("receipt", letter_id, accepted)))

    def _settle(self, letter_id: str, accepted: bool) -> None:
        if body := self._outbox.withdraw(letter_id):
            self.machine.settle(body, accepted)

    def take_commit(self) -> Commit | None:
        """What has been done since the last one. If it fails, this object is of no further use."""
        batch, outbox = self.batch, self._outbox
        if batch.letters:
            latest = _milliseconds(self.entries[0][0] if self.entries else self.cursor)
            for lane, body in batch.letters:
                outbox.post(lane, body, batch.now, latest)
        if outbox:
            outbox.send_due(batch.now)
        if not (self._advanced or batch.items or batch.parcels or outbox.changes or outbox.mail):
            clock_is_old = batch.now - self._stored_clock > CLOCK_STORED_EVERY_SECONDS
            if not clock_is_old or self.machine.deadline() is None:
                return None
        messages = self._messages()
        fence, self._fence = self._fence, next(self._fences)
        peers = {
            name: (each.incarnation, each.received, each.sent, each.heard)
            for name, each in self._peers.items()
        }
        position = envelopes.pack(self.cursor, (self._begun, self._offset), batch.now, peers)
        cursor_ms = self.cursor.partition(b"-")[0]
        progress: dict[str, bytes | None] = {
            "fence": self._fence,
            "position": position,
            "cursor_ms": cursor_ms,
        }
        commit = Commit(
            lane=self.lane,
            fence=fence,
            cursor=self.cursor,
            progress=progress | outbox.changes,
            items=batch.items,
            codes=batch.codes,
            counts=self._changed_counts(),
            messages=messages,
            mail=outbox.mail,
        )
        batch.clear()
        outbox.changes, outbox.mail = {}, []
        self._advanced, self._stored_clock = False, batch.now
        return commit

    def _changed_counts(self) -> dict[str, bytes]:
        figures = self.machine.figures()
        if figures == self._figures:
            return {}
        self._figures = figures
        return {self.lane.service: envelopes.pack(figures)}

    def _messages(self) -> list[str | bytes]:
        service, partition = self.lane.service, self.lane.partition
        messages: list[str | bytes] = []
        while self._strangers:
            gateway, incarnation = self._strangers.popitem()
            reset = envelopes.pack(service, incarnation, envelopes.RESET, (), (), (), (), False)
            messages += keys.channel(partition, gateway), reset
        for gateway, parcel in self.batch.parcels.items():
            if peer := self._peers.get(gateway):
                peer.sent += 1
                contents = parcel.deliveries, parcel.moves, parcel.costs, parcel.answered, parcel.probe
                update = envelopes.pack(service, peer.incarnation, peer.sent, *contents)
                messages += keys.channel(partition, gateway), update
        return messages


def _milliseconds(entry_id: bytes) -> int:
    """When Redis wrote the entry."""
    return int(entry_id.partition(b"-")[0])
