"""Keeping up with the bans, and closing the sockets that they cover."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Protocol

import structlog

from rumpus.messages import Refused
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.stored import bans

_SOCKETS_AT_A_TIME = 250

log = structlog.get_logger()


class Visitor(Protocol):
    uid: str
    address: str
    closed: bool

    def expel(self) -> None: ...


class Banning:
    def __init__(self, bus: Bus, visitors: Collection[Visitor]) -> None:
        self._bus = bus
        self._visitors = visitors
        self._bans = bans.Bans()

    def check(self, uid: str, address: str) -> None:
        if self._bans.cover(uid, address):
            raise Refused("forbidden", "You are banned from this server.")

    async def catch_up(self) -> None:
        """Before the first login. If Redis fails just now, `enforce` closes whoever slipped in."""
        with suppress(BusError):
            self._bans = await bans.read(self._bus)

    async def enforce(self) -> None:
        async for latest in bans.follow(self._bus):
            added, self._bans = bans.Bans(latest.stored - self._bans.stored), latest
            for count, visitor in enumerate(list(self._visitors) if added.stored else (), 1):
                if not visitor.closed and added.cover(visitor.uid, visitor.address):
                    # The one place where an operator can learn a banned player's address.
                    log.warning("closing a banned socket", uid=visitor.uid, address=visitor.address)
                    visitor.expel()
                if count % _SOCKETS_AT_A_TIME == 0:
                    await asyncio.sleep(0)
