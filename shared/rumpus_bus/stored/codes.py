"""Which game a room's code belongs to."""

from rumpus_bus import keys
from rumpus_bus.reach.bus import Bus


async def game_of(bus: Bus, gid: str) -> str | None:
    key = keys.codes(keys.partition_of(gid, bus.partitions))
    game: bytes | None = await bus.call(key, "HGET", key, gid)
    return game.decode() if game else None
