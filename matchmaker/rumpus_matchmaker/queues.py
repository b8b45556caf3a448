"""Who waits for which game, and who is grouped with whom. First come, first served."""

import heapq
from collections.abc import Iterable, Mapping
from itertools import islice

from rumpus.game import Seats
from rumpus.records import Stored

SETTLE_SECONDS = 5
"""How long enough players for a game wait for more."""


class Seek(Stored, kw_only=True):
    uid: str
    name: str
    game: str
    ticket: int
    """Lower for one who came earlier."""
    since: float
    connections: list[str]
    gid: str | None = None
    """The room that is being made for it. Until that is settled it is in no queue."""


class Queues:
    def __init__(self, sizes: Mapping[str, Seats]) -> None:
        self.sizes = sizes
        self._queues: dict[str, dict[str, Seek]] = {game: {} for game in sizes}

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def add(self, seek: Seek) -> None:
        queue = self._queues.setdefault(seek.game, {})
        last = next(reversed(queue.values()), None)
        queue[seek.uid] = seek
        if last and last.ticket > seek.ticket:
            self._queues[seek.game] = dict(sorted(queue.items(), key=lambda entry: entry[1].ticket))

    def remove(self, seek: Seek) -> None:
        self._queues[seek.game].pop(seek.uid, None)

    def longest_waiting(self, most: int) -> Iterable[Seek]:
        queues = (queue.values() for queue in self._queues.values())
        return islice(heapq.merge(*queues, key=lambda seek: seek.ticket), most)

    def deadline(self) -> float | None:
        """When a group that is not full will next be settled for."""
        return min(
            (time for game in self.sizes if (time := self._settles_at(game)) is not None), default=None
        )

    def next_group(self, now: float) -> list[Seek] | None:
        """Seekers who should play together now. The caller removes them."""
        for game, size in self.sizes.items():
            queue = self._queues[game]
            settles_at = self._settles_at(game)
            if len(queue) >= size.max or (settles_at is not None and settles_at <= now):
                return list(islice(queue.values(), size.max))
        return None

    def _settles_at(self, game: str) -> float | None:
        completing = next(islice(self._queues[game].values(), self.sizes[game].min - 1, None), None)
        return completing.since + SETTLE_SECONDS if completing else None
