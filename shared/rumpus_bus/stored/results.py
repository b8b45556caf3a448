"""Results on their way to the scorekeeper, and the ratings that it copies back for the matchmaker."""

from contextlib import suppress

from rumpus.game.results import Standing
from rumpus.records import Versioned
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.bus import Bus

MOST_WAITING = 200_000
"""The most results that are kept waiting, shared evenly among the partitions. Past it the oldest go."""


class Result(Versioned, kw_only=True):
    id: str
    game: str
    gid: str
    round: int
    properties: bytes
    """The room's options, as JSON."""
    started: float
    ended: float
    """Both times are in seconds since 1970, by the worker's clock."""
    rated: bool
    players: list[Standing]
    leaderboards: dict[str, bool]
    """The leaderboards that the scores count for, each with whether the lowest score wins there."""


def rating_field(game: str, uid: str) -> str:
    return f"{game}:{uid}"


async def settled_rating(bus: Bus, game: str, uid: str) -> int | None:
    """The player's rating, or None if it is provisional or Redis fails: a search can do without it."""
    key = keys.ratings(keys.partition_of(uid, bus.partitions))
    with suppress(BusError):
        if rating := await bus.call(key, "HGET", key, rating_field(game, uid)):
            return int(rating)
    return None
