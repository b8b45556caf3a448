"""Who waits for which game and options, and who is grouped with whom."""

import heapq
import math
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from operator import attrgetter

from rumpus.game import Seats
from rumpus_bus.stored.seeks import Seek, Wish

SETTLE_SECONDS = 5
"""How long enough players for a game wait for more."""
GAPS = (50, 100, 200, 400, math.inf)
"""How far apart two settled ratings may be, for each step that the earlier seeker has waited."""
STEP_SECONDS = 0.6
_MOST_CONSIDERED = 100
_ARRIVAL = attrgetter("since", "ticket")


def _widest_gap(seek: Seek, now: float) -> float:
    return GAPS[sum(seek.since + STEP_SECONDS * step <= now for step in range(1, len(GAPS)))]


def _gap(seek: Seek, other: Seek) -> int:
    """Someone with no settled rating suits anyone."""
    return 0 if seek.rating is None or other.rating is None else abs(seek.rating - other.rating)


class Queues:
    def __init__(self, sizes: Mapping[str, Seats]) -> None:
        self.sizes = sizes
        self._queues: dict[Wish, dict[str, Seek]] = {}
        self._ripe: set[Wish] = set()
        """Those with enough seekers for a game."""
        self._looked_at = -math.inf

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def add(self, seek: Seek) -> None:
        queue = self._queues.setdefault(seek.wish, {})
        last = next(reversed(queue.values()), None)
        queue[seek.uid] = seek
        if last and _ARRIVAL(last) > _ARRIVAL(seek):
            self._queues[seek.wish] = dict(sorted(queue.items(), key=lambda entry: _ARRIVAL(entry[1])))
        if seek.game in self.sizes and len(queue) >= self.sizes[seek.game].min:
            self._ripe.add(seek.wish)
            self._looked_at = -math.inf

    def remove(self, seek: Seek) -> None:
        if (queue := self._queues.get(seek.wish)) and queue.pop(seek.uid, None):
            if seek.wish in self._ripe and len(queue) < self.sizes[seek.game].min:
                self._ripe.remove(seek.wish)
            if not queue:
                del self._queues[seek.wish]

    def longest_waiting(self, most: int) -> Iterable[Seek]:
        queues = (queue.values() for queue in self._queues.values())
        return islice(heapq.merge(*queues, key=_ARRIVAL), most)

    def deadline(self) -> float | None:
        """When someone next accepts a wider gap, or a group that is not full is settled for."""
        widenings = (
            seek.since + STEP_SECONDS * step
            for wish in self._ripe
            for seek in self._foremost(wish)
            if seek.rating is not None
            for step in range(1, len(GAPS))
        )
        return min(
            (*(time for time in widenings if time > self._looked_at), *map(self._settles_at, self._ripe)),
            default=None,
        )

    def next_group(self, now: float) -> list[Seek] | None:
        """Seekers who should play together now. The caller removes them."""
        for wish in self._ripe:
            seeks, size = self._foremost(wish), self.sizes[wish[0]].max
            for place, first in enumerate(seeks[: len(seeks) - size + 1] if len(seeks) >= size else ()):
                widest, gap = _widest_gap(first, now), partial(_gap, first)
                near = sorted((each for each in seeks[place + 1 :] if gap(each) <= widest), key=gap)
                if len(near) >= size - 1:
                    return [first, *near[: size - 1]]
            if self._settles_at(wish) <= now:
                return seeks[:size]
        self._looked_at = now
        return None

    def _foremost(self, wish: Wish) -> list[Seek]:
        return list(islice(self._queues[wish].values(), max(_MOST_CONSIDERED, self.sizes[wish[0]].max)))

    def _settles_at(self, wish: Wish) -> float:
        completing = next(islice(self._queues[wish].values(), self.sizes[wish[0]].min - 1, None))
        return completing.since + SETTLE_SECONDS
