"""Results on their way to the scorekeeper, and the ratings that it copies back for the matchmaker."""

from contextlib import suppress

from rumpus.game.results import Standing
from rumpus.records import Versioned
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.bus import Bus

MOST_WAITING = 200_000
"""Shared evenly among the partitions. Past it the oldest are dropped."""


class Result(Versioned, kw_only=True):
    id: str
    game: str
    gid: str
    round: int
    properties: bytes
    """JSON."""
    started: float
    ended: float
    """In seconds since 1970, by the worker's clock."""
    rated: bool
    players: list[Standing]
    leaderboards: dict[str, bool]
    """Those that its scores count for, and whether the lowest wins there."""


def rating_field(game: str, uid: str) -> str:
    return f"{game}:{uid}"


async def settled_rating(bus: Bus, game: str, uid: str) -> int | None:
    """None for a provisional one. A search does not fail for the lack of it."""
    key = keys.ratings(keys.partition_of(uid, bus.partitions))
    with suppress(BusError):
        if rating := await bus.call(key, "HGET", key, rating_field(game, uid)):
            return int(rating)
    return None
