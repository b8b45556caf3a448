"""Keeping up with the bans, and closing the sockets that they cover."""

import asyncio
from contextlib import suppress

import structlog

from rumpus_bus import bans
from rumpus_bus.errors import BusError
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.session import POLICY_VIOLATION

_SOCKETS_AT_A_TIME = 250

log = structlog.get_logger()


async def catch_up(gateway: Gateway) -> None:
    """Before the first login. If Redis fails just now, `enforce` closes whoever slipped in."""
    with suppress(BusError):
        gateway.bans = await bans.read(gateway.bus)


async def enforce(gateway: Gateway) -> None:
    async for latest in bans.follow(gateway.bus):
        added, gateway.bans = bans.Bans(latest.stored - gateway.bans.stored), latest
        for count, session in enumerate(list(gateway.sessions) if added.stored else (), 1):
            if not session.closed and added.cover(session.uid, session.address):
                # The one place where an operator can learn a banned player's address.
                log.warning("closing a banned socket", uid=session.uid, address=session.address)
                session.socket.close(POLICY_VIOLATION)
            if count % _SOCKETS_AT_A_TIME == 0:
                await asyncio.sleep(0)
