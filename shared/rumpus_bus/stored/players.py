"""The little that is kept of a player: a changed name, and device links."""

import secrets
import time

from rumpus.records import Record, Versioned, pack
from rumpus.room.state import Account
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.shards import ShardDown
from rumpus_bus.stored import renames

NAME_SECONDS = 365 * 24 * 3600
"""How long tokens from before a renaming go on getting the new name."""
DEVICE_LINK_SECONDS = 120


class NewName(Versioned, kw_only=True):
    """Format 1 had no `at`."""

    NEWEST = 2
    format: int = 2
    name: str
    at: float = 0
    """When the player chose it, in seconds since 1970."""


class SignedIn(Record):
    """What a studio's JWT said. It is part of a token and of a device link."""

    account: Account | None
    """None for an anonymous user, who is a guest."""
    expires: float
    can_rename: bool = False
    """Whether the site left the name to the player. Format 2 did not say."""
    issued: float = 0
    """When the site signed it, which tells the newer of two names. Format 2 did not say."""


class DeviceLinkPlayer(Versioned, kw_only=True):
    """A device link stands for this player. Format 1 had no `signed_in`."""

    NEWEST = 3
    format: int = 3
    uid: str
    name: str
    signed_in: SignedIn | None = None


async def new_name(bus: Bus, uid: str) -> NewName | None:
    """The name that the player last gave to `setname`, on any device, or else a made-up one that was kept."""
    key = _name_key(uid)
    try:
        stored = await bus.shards.read(key, "GET", key)
    except ShardDown:
        return None  # The token's own name will do until that shard is back.
    return NewName.unpack(stored) if stored else None


async def rename(bus: Bus, uid: str, name: str) -> None:
    """Keep the name for the player's other devices, and send it to the scorekeeper."""
    key = _name_key(uid)
    last = await new_name(bus, uid)
    # The last one may have come through a gateway whose clock is ahead.
    at = max(time.time(), last.at + 0.001 if last else 0)
    await bus.writer.write(key, "SET", key, pack(NewName(name=name, at=at)), "EX", NAME_SECONDS)
    await renames.send(bus, renames.Renaming(uid, name, at))


async def keep_made_up_name(bus: Bus, uid: str, name: str) -> None:
    """It never replaces a name, and waits for no replica and for no shard that is down."""
    key = _name_key(uid)
    await bus.shards.read(key, "SET", key, pack(NewName(name=name)), "NX", "EX", NAME_SECONDS)


async def forget_name(bus: Bus, uid: str) -> None:
    key = _name_key(uid)
    await bus.writer.write(key, "DEL", key)


async def new_device_link(bus: Bus, player: DeviceLinkPlayer) -> str:
    device_link = secrets.token_urlsafe(12)
    key = _device_link_key(device_link)
    await bus.writer.write(key, "SET", key, pack(player), "EX", DEVICE_LINK_SECONDS)
    return device_link


async def read_device_link(bus: Bus, device_link: str) -> DeviceLinkPlayer | None:
    key = _device_link_key(device_link)
    stored = await bus.call(key, "GET", key)
    return DeviceLinkPlayer.unpack(stored) if stored else None


async def use_up_device_link(bus: Bus, device_link: str) -> bool:
    """Of two devices that race for a device link, one gets false."""
    key = _device_link_key(device_link)
    return bool(await bus.writer.write(key, "DEL", key))


def _name_key(uid: str) -> str:
    return f"rumpus:name:{uid}"


def _device_link_key(device_link: str) -> str:
    return f"rumpus:device:{device_link.encode().hex()[:64]}"
