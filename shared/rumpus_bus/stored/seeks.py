"""A player's one seek, which is stored in the partition of their uid."""

import itertools
from collections.abc import Container

from rumpus.names import public_name
from rumpus.records import Stored
from rumpus_bus import keys
from rumpus_bus.redis_client.bus import Bus

QueueKey = tuple[str, str]
"""A game's name and its options. Only seeks with the same key are grouped."""


class Seek(Stored, kw_only=True):
    NEWEST = 2
    format: int = 2
    uid: str
    name: str
    game: str
    ticket: int
    """The order of arrival in its lane: an earlier seek has a lower ticket."""
    since: float
    connections: list[str]
    gid: str | None = None
    """The room that is being made for it. Until that is settled it is in no queue."""
    properties: str = ""
    """The game's options as JSON in one fixed form, or empty for the defaults."""
    rating: int | None = None
    leader: int | None = None
    """The partition that is making the room `gid`. Format 1 did not say."""

    def __post_init__(self) -> None:
        # In format 1 the name may be an account's email address. A guest gets theirs back on joining.
        if self.format == 1:
            self.format, self.name = 2, public_name(self.name, self.uid)

    @property
    def queue_key(self) -> QueueKey:
        return self.game, self.properties


def pool_partition(down: Container[int]) -> int:
    """Where seeks are listed, and grouped across partitions: in the first partition that is not down."""
    return next(each for each in itertools.count(keys.SEEK_POOL.partition) if each not in down)


async def read(bus: Bus, uid: str) -> Seek | None:
    key = bus.lane(keys.SEEKS, uid).items
    stored = await bus.shards.read(key, "HGET", key, uid)
    return Seek.unpack(stored) if stored else None
