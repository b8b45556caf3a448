"""A player's one seek, which is stored in the partition of their uid."""

from rumpus.records import Stored
from rumpus_bus import keys
from rumpus_bus.redis_client.bus import Bus

NOT_SEARCHING = "That player is no longer searching."

Wish = tuple[str, str]


class Seek(Stored, kw_only=True):
    uid: str
    name: str
    game: str
    ticket: int
    """Lower for one who came earlier to the same lane."""
    since: float
    connections: list[str]
    gid: str | None = None
    """The room that is being made for it. Until that is settled it is in no queue."""
    properties: str = ""
    """As JSON in one fixed form, or empty for the defaults."""
    rating: int | None = None

    @property
    def wish(self) -> Wish:
        return self.game, self.properties


async def read(bus: Bus, uid: str) -> Seek | None:
    key = bus.lane(keys.SEEKS, uid).items
    stored = await bus.call(key, "HGET", key, uid)
    return Seek.unpack(stored) if stored else None
