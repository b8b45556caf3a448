"""Results on their way to the scorekeeper, and the ratings that it copies back for the matchmaker."""

from contextlib import suppress

from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.bus import Bus

MOST_WAITING = 200_000
"""The most results that are kept waiting, shared evenly among the partitions. Past it the oldest go."""


def rating_field(game: str, uid: str) -> str:
    return f"{game}:{uid}"


async def settled_rating(bus: Bus, game: str, uid: str) -> int | None:
    """The player's rating, or None if it is provisional or Redis fails: a search can do without it."""
    key = keys.ratings(keys.partition_of(uid, bus.partitions))
    with suppress(BusError):
        if rating := await bus.call(key, "HGET", key, rating_field(game, uid)):
            return int(rating)
    return None
