"""Banned players and addresses. A ban is stored as `player:UID` or `network:RANGE`."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import closing, suppress
from ipaddress import IPv6Network, ip_network

from rumpus_bus.errors import BusError
from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.setting_types import Network

BANS = "rumpus:{installation}:bans:1"
"""The set of all bans. The number in its name is its format."""
CHANGES = "rumpus:{installation}:bans:changes"
"""A stream of one entry. Unlike a published message, it is still there for a gateway that was cut off."""

HOUSEHOLD_BITS = 64
"""Whoever has one IPv6 address has all that share this prefix."""

UID = re.compile("[0-9a-f]{16}")
_BLOCK_MS = 1000  # a longer silence is taken for a stall
_RETRY_SECONDS = 0.5


def household(network: Network) -> Network:
    """The range that counts as one address, or the range itself if it is wider."""
    if not isinstance(network, IPv6Network):
        return network
    if mapped := network.network_address.ipv4_mapped:
        return ip_network((mapped, network.prefixlen - 96))
    return IPv6Network((int(network.network_address), min(network.prefixlen, HOUSEHOLD_BITS)), strict=False)


def read_target(typed: str) -> str:
    """The ban for a uid, an address or a range. Raises `ValueError` for anything else."""
    typed = typed.strip().lower()
    if UID.fullmatch(typed):
        return f"player:{typed}"
    return f"network:{household(ip_network(typed.strip('[]'), strict=False))}"


def target_of(ban: str) -> str:
    """What an operator would type for it."""
    target = ban.partition(":")[2]
    return target if ":" in target else target.removesuffix("/32")


class Bans:
    def __init__(self, stored: Iterable[str] = ()) -> None:
        self.stored = frozenset(stored)
        networks = (ip_network(target_of(ban)) for ban in self.stored if ban.startswith("network:"))
        self._prefixes = {(network.version, network.prefixlen) for network in networks}

    def cover(self, uid: str, address: str) -> bool:
        """Whether either is banned.

        It takes one look-up for each length of prefix, however many bans there are.
        """
        if f"player:{uid}" in self.stored:
            return True
        if not self._prefixes:
            return False
        own = ip_network(address)
        return any(
            f"network:{own.supernet(new_prefix=bits)}" in self.stored
            for version, bits in self._prefixes
            if version == own.version and bits <= own.prefixlen
        )


async def read(bus: Bus) -> Bans:
    return Bans(map(bytes.decode, await bus.call(BANS, "SMEMBERS", BANS)))


async def change(bus: Bus, ban: str, *, banned: bool) -> bool:
    """Add or lift a ban. Returns false if that changed nothing."""
    command = "SADD" if banned else "SREM"
    return bool(await bus.writer.write(BANS, "EVALSHA", scripts.BAN, 2, BANS, CHANGES, command, ban))


async def follow(bus: Bus) -> AsyncIterator[Bans]:
    """The bans, as soon as they change, and again after each outage."""
    while True:
        with suppress(BusError), closing(bus.open_pipe(bus.node(CHANGES))) as pipe:
            # From the start, since a restored backup takes the stream's ids back with it.
            latest = b"0"
            yield await read(bus)
            while True:
                if news := await pipe.call(("XREAD", "BLOCK", _BLOCK_MS, "STREAMS", CHANGES, latest)):
                    latest = news[0][1][-1][0]
                    yield await read(bus)
        await asyncio.sleep(_RETRY_SECONDS)
