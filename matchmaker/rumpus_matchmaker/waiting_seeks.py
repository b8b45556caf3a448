"""Where a lane's seeks wait. A quiet lane lists each in the pool. A busy one first tries to group them."""

import math
from collections.abc import Mapping

from msgspec.structs import replace

from rumpus.game import Seats
from rumpus_bus.engine import Batch
from rumpus_bus.stored.seeks import Seek
from rumpus_matchmaker.letters import POOL, LetterSender, Notice, Reply
from rumpus_matchmaker.queues import Queues

LISTED_A_SECOND = 2
"""A lane lists this many seeks a second without holding them, so that nobody is left alone in the pool."""
LISTED_IN_A_BURST = 10
HOLD_SECONDS = 0.3


class WaitingSeeks:
    """The seeks that are held here or listed in the pool.

    It is not stored: a new owner lists them all again.
    """

    def __init__(self, sizes: Mapping[str, Seats], batch: Batch, sender: LetterSender) -> None:
        self._batch = batch
        self._sender = sender
        self._queues = Queues(sizes)
        self._held: dict[str, Seek] = {}
        self._listed: dict[str, Seek] = {}
        self._to_report: dict[str, Reply | None] = {}
        """The uids that the pool is to be told of, each with any reply that waits for that."""
        self._quota_spent_until = -math.inf

    def admit(self, seek: Seek) -> None:
        now = self._batch.now
        spent_until = max(self._quota_spent_until, now) + 1 / LISTED_A_SECOND
        if self._batch.partition == POOL or spent_until - now <= LISTED_IN_A_BURST / LISTED_A_SECOND:
            self._quota_spent_until = spent_until
            self.list_in_pool(seek)
        else:
            self._held[seek.uid] = seek
            self._queues.add(seek)

    def list_in_pool(self, seek: Seek) -> None:
        self.remove(seek)
        self._listed[seek.uid] = seek
        self._to_report.setdefault(seek.uid, None)

    def remove(self, seek: Seek) -> None:
        if self._held.pop(seek.uid, None):
            self._queues.remove(seek)
        elif self._listed.pop(seek.uid, None):
            self._to_report.setdefault(seek.uid, None)

    def renamed(self, seek: Seek) -> None:
        if seek.uid in self._listed:
            self._to_report.setdefault(seek.uid, None)

    def answer(self, uid: str, reply: Reply) -> None:
        """Send a reply, but only once the pool knows what its request did."""
        if uid in self._to_report:
            self._to_report[uid] = reply
        else:
            self._batch.answer(reply.connection, reply.frame)

    def tell_the_pool(self) -> None:
        for uid, reply in self._to_report.items():
            copy = replace(self._listed[uid], connections=[]) if uid in self._listed else None
            self._sender.send(POOL, Notice(uid, self._batch.partition, copy, self._batch.now, reply))
        self._to_report.clear()

    def settle(self, notice: Notice, accepted: bool) -> None:
        if notice.reply:
            self._batch.answer(notice.reply.connection, notice.reply.frame)
        # A notice that was sent again may have overtaken a later one.
        if not accepted or _outline(notice.seek) != _outline(self._listed.get(notice.uid)):
            self._to_report.setdefault(notice.uid, None)

    def deadline(self) -> float | None:
        return next((seek.since + HOLD_SECONDS for seek in self._held.values()), None)

    def list_overdue(self, now: float) -> None:
        for seek in [seek for seek in self._held.values() if seek.since + HOLD_SECONDS <= now]:
            self.list_in_pool(seek)

    def take_group(self, now: float) -> list[Seek]:
        group = self._queues.next_group(now) or []
        for seek in group:
            self.remove(seek)
        return group


def _outline(seek: Seek | None) -> object:
    """The parts of a seek that the pool's copy must agree with."""
    if seek is None:
        return None
    return seek.ticket, seek.name, seek.queue_key
