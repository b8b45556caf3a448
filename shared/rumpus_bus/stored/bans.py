"""Banned players and addresses. A ban is stored as `player:UID` or `network:RANGE`."""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing
from ipaddress import IPv6Network, ip_network

from rumpus_bus.loops import repeat
from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.setting_types import Network

BANS = "rumpus:{installation}:bans:1"
"""The set of all bans. The number in its name is its format."""
CHANGES = "rumpus:{installation}:bans:changes"
"""A stream of the latest changes. Whoever misses one reads the whole set again."""
CHANGES_KEPT = 2000

HOUSEHOLD_BITS = 64
"""Whoever has one IPv6 address has all that share this prefix."""

UID = re.compile("[0-9a-f]{16}")
_BLOCK_MS = 1000  # a pipe fails after a few seconds of silence
_RETRY_SECONDS = 0.5
_GATHERING_SECONDS = 0.1
"""A follower pauses this long after a change, so that it takes a burst of bans in a few batches."""
_READ_AT_A_TIME = 2000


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
    """No method's cost depends on how many bans there are."""

    def __init__(self, stored: Iterable[str] = ()) -> None:
        self.stored: set[str] = set()
        self.uids: set[str] = set()
        self._prefixes: Counter[tuple[int, int]] = Counter()
        """How many ranges are banned, by IP version and length of prefix."""
        for ban in stored:
            self.add(ban)

    def add(self, ban: str) -> None:
        if ban not in self.stored:
            self.stored.add(ban)
            if ban.startswith("player:"):
                self.uids.add(target_of(ban))
            elif prefix := _prefix_of(ban):
                self._prefixes[prefix] += 1

    def discard(self, ban: str) -> None:
        if ban in self.stored:
            self.stored.remove(ban)
            if ban.startswith("player:"):
                self.uids.remove(target_of(ban))
            elif prefix := _prefix_of(ban):
                self._prefixes -= Counter([prefix])

    def cover(self, uid: str, address: str) -> bool:
        """Whether either is banned. The address is an IPv4 address, or an IPv6 /64."""
        single = f"network:{address}" if ":" in address else f"network:{address}/32"
        if uid in self.uids or single in self.stored:
            return True
        if not self._prefixes:
            return False
        own = ip_network(address)
        return any(
            f"network:{own.supernet(new_prefix=bits)}" in self.stored
            for version, bits in self._prefixes
            if version == own.version
        )


def _prefix_of(ban: str) -> tuple[int, int] | None:
    """A range's IP version and length of prefix, or None for a single address."""
    version = 6 if ":" in target_of(ban) else 4
    prefix = version, int(ban.rpartition("/")[2])
    return None if prefix in ((4, 32), (6, HOUSEHOLD_BITS)) else prefix


async def read(bus: Bus) -> Bans:
    """Read them all, in pieces, so that neither Redis nor this process stands still."""
    bans, cursor = Bans(), b"0"
    while True:
        cursor, found = await bus.call(BANS, "SSCAN", BANS, cursor, "COUNT", _READ_AT_A_TIME)
        for ban in found:
            bans.add(ban.decode())
        if cursor == b"0":
            return bans


async def has_wider(bus: Bus, network: Network) -> bool:
    """Whether a wider range than this is banned."""
    wider = [f"network:{network.supernet(new_prefix=bits)}" for bits in range(network.prefixlen)]
    return bool(wider) and any(await bus.call(BANS, "SMISMEMBER", BANS, *wider))


async def change(bus: Bus, ban: str, *, banned: bool) -> bool:
    """Add or lift a ban. Returns false if that changed nothing."""
    command = "SADD" if banned else "SREM"
    return bool(
        await bus.writer.write(BANS, "EVALSHA", scripts.BAN, 2, BANS, CHANGES, command, ban, CHANGES_KEPT)
    )


class Follower:
    """Keeps `bans` as they are in Redis, and calls `on_added` with those that are new."""

    def __init__(self, bus: Bus, on_added: Callable[[Bans], Awaitable[None]] | None = None) -> None:
        self.bans = Bans()
        self._bus = bus
        self._on_added = on_added

    async def run(self) -> None:
        await repeat("following the bans", self._follow, _RETRY_SECONDS)

    async def load(self) -> bytes:
        """Read them all, and return the id of the change after which to go on."""
        last = await self._bus.call(CHANGES, "XREVRANGE", CHANGES, "+", "-", "COUNT", 1)
        earlier, self.bans = self.bans, await read(self._bus)
        await self._announce(self.bans.stored - earlier.stored)
        return last[0][0] if last else b"0-0"

    async def _follow(self) -> float:
        """Return on missing a change. Each new connection loads them all: a backup may have been restored."""
        with closing(self._bus.open_pipe(self._bus.node(CHANGES))) as pipe:
            pipe.blocks_for_long = True
            latest = await self.load()
            while True:
                news = await pipe.call(("XREAD", "BLOCK", _BLOCK_MS, "STREAMS", CHANGES, latest))
                if not news:
                    continue
                changes = news[0][1]
                first_fields = changes[0][1]
                if first_fields[:2] != [b"previous", latest]:
                    return _GATHERING_SECONDS
                latest = changes[-1][0]
                await self._apply({ban.decode(): command == b"SADD" for _, (*_, command, ban) in changes})
                await asyncio.sleep(_GATHERING_SECONDS)

    async def _apply(self, is_banned: dict[str, bool]) -> None:
        for ban, banned in is_banned.items():
            if banned:
                self.bans.add(ban)
            else:
                self.bans.discard(ban)
        await self._announce({ban for ban, banned in is_banned.items() if banned})

    async def _announce(self, added: set[str]) -> None:
        if added and self._on_added:
            await self._on_added(Bans(added))
