"""A player's list of their slow rooms. Their presence lane writes it, and gateways read it."""

import asyncio
from contextlib import suppress
from itertools import compress

import msgspec
import structlog

from rumpus.messages.replies import RoomList, YourRoom
from rumpus.records import Stored
from rumpus.room.slow import MOST_ROOMS, Entry
from rumpus_bus import keys
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.shards import ShardDown
from rumpus_bus.stored import codes

log = structlog.get_logger()


class Listed(Stored, kw_only=True):
    """One field of the player's hash, whose name is the room's code."""

    game: str
    entry: Entry


async def read(bus: Bus, uid: str) -> RoomList:
    """The rooms that wait for them come first, from the one that has waited longest."""
    key = _key(bus, uid)
    fields = await bus.shards.read(key, "HGETALL", key)
    rooms = {}
    for gid, packed in zip(fields[::2], fields[1::2], strict=True):
        try:
            rooms[gid.decode()] = Listed.unpack(packed)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            log.error("passed over a damaged record", key=key, problem=str(error))
    exist = await asyncio.gather(*(_exists(bus, gid, listed.game) for gid, listed in rooms.items()))
    gids = sorted(compress(rooms, exist))
    # A turn's id starts with the second in which it began.
    gids.sort(key=lambda gid: (rooms[gid].entry.turn is None, rooms[gid].entry.turn or ""))
    return RoomList(rooms=[_shown(gid, rooms[gid]) for gid in gids])


async def is_full(bus: Bus, uid: str, leaving: str | None = None) -> bool:
    """Whether they may sit in no more slow rooms. A list that is out of reach keeps nobody from a game."""
    key = _key(bus, uid)
    with suppress(ShardDown):
        if await bus.shards.read(key, "HLEN", key) >= MOST_ROOMS:
            return sum(room.gid != leaving for room in (await read(bus, uid)).rooms) >= MOST_ROOMS
    return False


async def _exists(bus: Bus, gid: str, game: str) -> bool:
    """A room that was too damaged to read is deleted with no word to its players, since they are unknown."""
    try:
        return await codes.entry_for(bus, gid) == game
    except ShardDown:
        return True


def _shown(gid: str, listed: Listed) -> YourRoom:
    entry = listed.entry
    return YourRoom(
        gid=gid, game=listed.game, your_turn=entry.turn is not None, names=entry.names, bots=entry.bots
    )


def _key(bus: Bus, uid: str) -> str:
    return keys.player_rooms(keys.partition_of(uid, bus.partitions), uid)
