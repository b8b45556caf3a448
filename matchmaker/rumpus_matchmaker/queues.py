"""Who waits for which game and options, and who is grouped with whom."""

import heapq
import math
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from operator import attrgetter

from rumpus.game import Seats
from rumpus_bus.stored.seeks import QueueKey, Seek

SETTLE_SECONDS = 5
"""How long enough players for a game wait for more."""
GAPS = (50, 100, 200, 400, math.inf)
"""How far apart two settled ratings may be, for each step that the earlier seeker has waited."""
STEP_SECONDS = 0.6
_MOST_CONSIDERED = 100
_ARRIVAL = attrgetter("since", "ticket")


def _widest_gap(seek: Seek, now: float) -> float:
    for step in range(len(GAPS) - 1, 0, -1):
        if seek.since + STEP_SECONDS * step <= now:
            return GAPS[step]
    return GAPS[0]


def _gap(seek: Seek, other: Seek) -> int:
    """Someone with no settled rating suits anyone."""
    return 0 if seek.rating is None or other.rating is None else abs(seek.rating - other.rating)


class Queues:
    def __init__(self, sizes: Mapping[str, Seats]) -> None:
        self.sizes = sizes
        self._queues: dict[QueueKey, dict[str, Seek]] = {}
        self._with_enough: set[QueueKey] = set()
        """The queues that have enough seekers for a game."""
        self._looked_at = -math.inf

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def add(self, seek: Seek) -> None:
        queue = self._queues.setdefault(seek.queue_key, {})
        last = next(reversed(queue.values()), None)
        queue[seek.uid] = seek
        if last and _ARRIVAL(last) > _ARRIVAL(seek):
            self._queues[seek.queue_key] = dict(sorted(queue.items(), key=lambda entry: _ARRIVAL(entry[1])))
        if seek.game in self.sizes and len(queue) >= self.sizes[seek.game].min:
            self._with_enough.add(seek.queue_key)
            self._looked_at = -math.inf

    def remove(self, seek: Seek) -> None:
        queue = self._queues.get(seek.queue_key)
        if queue and seek.uid in queue:
            del queue[seek.uid]
            if seek.queue_key in self._with_enough and len(queue) < self.sizes[seek.game].min:
                self._with_enough.remove(seek.queue_key)
            if not queue:
                del self._queues[seek.queue_key]

    def longest_waiting(self, most: int) -> Iterable[Seek]:
        queues = (queue.values() for queue in self._queues.values())
        return islice(heapq.merge(*queues, key=_ARRIVAL), most)

    def deadline(self) -> float | None:
        """When someone next accepts a wider gap, or a group that is not full is settled for."""
        widenings = (
            seek.since + STEP_SECONDS * step
            for queue_key in self._with_enough
            for seek in self._front_of(queue_key)
            if seek.rating is not None
            for step in range(1, len(GAPS))
        )
        deadlines = [time for time in widenings if time > self._looked_at]
        deadlines += [self._settles_at(queue_key) for queue_key in self._with_enough]
        return min(deadlines, default=None)

    def next_group(self, now: float) -> list[Seek] | None:
        """Seekers who should play together now. The caller removes them."""
        for queue_key in self._with_enough:
            seeks = self._front_of(queue_key)
            size = self._size_of(queue_key).max
            for place in range(len(seeks) - size + 1):
                first = seeks[place]
                widest = _widest_gap(first, now)
                gap = partial(_gap, first)
                near = sorted((each for each in seeks[place + 1 :] if gap(each) <= widest), key=gap)
                if len(near) >= size - 1:
                    return [first, *near[: size - 1]]
            if self._settles_at(queue_key) <= now:
                return seeks[:size]
        self._looked_at = now
        return None

    def _size_of(self, queue_key: QueueKey) -> Seats:
        game, _ = queue_key
        return self.sizes[game]

    def _front_of(self, queue_key: QueueKey) -> list[Seek]:
        most = max(_MOST_CONSIDERED, self._size_of(queue_key).max)
        return list(islice(self._queues[queue_key].values(), most))

    def _settles_at(self, queue_key: QueueKey) -> float:
        """When the queue stops waiting for a full group: a while after it had enough for a game."""
        completing = next(islice(self._queues[queue_key].values(), self._size_of(queue_key).min - 1, None))
        return completing.since + SETTLE_SECONDS
