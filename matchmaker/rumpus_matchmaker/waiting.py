"""Where a lane's seeks wait. A quiet lane lists each in the pool. A busy one first tries to group them."""

import math
from collections.abc import Mapping

from msgspec.structs import replace

from rumpus.game import Seats
from rumpus_bus.engine import Batch
from rumpus_bus.stored.seeks import Seek
from rumpus_matchmaker.letters import POOL, Notice, Post, Reply
from rumpus_matchmaker.queues import Queues

LISTED_A_SECOND = 2
"""At once, however busy the lane is, so that whoever waits in the pool is not left alone there."""
LISTED_IN_A_BURST = 10
HOLD_SECONDS = 0.3


class Waiting:
    """Not stored: a new owner of the lane lists every seek again."""

    def __init__(self, sizes: Mapping[str, Seats], batch: Batch, post: Post) -> None:
        self._batch = batch
        self._post = post
        self._queues = Queues(sizes)
        self._held: dict[str, Seek] = {}
        self._listed: dict[str, Seek] = {}
        self._news: dict[str, Reply | None] = {}
        """Whom the pool is to be told of."""
        self._allowance_spent_until = -math.inf

    def admit(self, seek: Seek) -> None:
        now = self._batch.now
        spent_until = max(self._allowance_spent_until, now) + 1 / LISTED_A_SECOND
        if self._batch.partition == POOL or spent_until - now <= LISTED_IN_A_BURST / LISTED_A_SECOND:
            self._allowance_spent_until = spent_until
            self.enlist(seek)
        else:
            self._held[seek.uid] = seek
            self._queues.add(seek)

    def enlist(self, seek: Seek) -> None:
        self.remove(seek)
        self._listed[seek.uid] = seek
        self._news.setdefault(seek.uid)

    def remove(self, seek: Seek) -> None:
        if self._held.pop(seek.uid, None):
            self._queues.remove(seek)
        elif self._listed.pop(seek.uid, None):
            self._news.setdefault(seek.uid)

    def renamed(self, seek: Seek) -> None:
        if seek.uid in self._listed:
            self._news.setdefault(seek.uid)

    def answer(self, uid: str, reply: Reply) -> None:
        """Once the pool knows what the request did."""
        if uid in self._news:
            self._news[uid] = reply
        else:
            self._batch.answer(reply.connection, reply.frame)

    def tell_the_pool(self) -> None:
        for uid, reply in self._news.items():
            copy = replace(self._listed[uid], connections=[]) if uid in self._listed else None
            self._post.send(POOL, Notice(uid, self._batch.partition, copy, self._batch.now, reply))
        self._news.clear()

    def settle(self, notice: Notice, accepted: bool) -> None:
        if notice.reply:
            self._batch.answer(notice.reply.connection, notice.reply.frame)
        # A notice that was sent again may have overtaken a later one.
        if not accepted or _outline(notice.seek) != _outline(self._listed.get(notice.uid)):
            self._news.setdefault(notice.uid)

    def deadline(self) -> float | None:
        return next((seek.since + HOLD_SECONDS for seek in self._held.values()), None)

    def enlist_the_held(self, now: float) -> None:
        for seek in [seek for seek in self._held.values() if seek.since + HOLD_SECONDS <= now]:
            self.enlist(seek)

    def take_group(self, now: float) -> list[Seek]:
        group = self._queues.next_group(now) or []
        for seek in group:
            self.remove(seek)
        return group


def _outline(seek: Seek | None) -> object:
    return seek and (seek.ticket, seek.name, seek.wish)
