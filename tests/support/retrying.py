"""Carrying on through an outage, as a player would."""

import asyncio

from rumpus.client import ConnectionLost, Refused
from tests.support.waiting import PATIENCE, POLL


async def persist(attempt):
    """The result of `await attempt()`, tried again if the socket closes or the server is unavailable."""
    async with asyncio.timeout(PATIENCE):
        while True:
            try:
                return await attempt()
            except Refused as refused:
                if refused.error != "unavailable":
                    raise
            except ConnectionLost:
                pass
            await asyncio.sleep(POLL)
