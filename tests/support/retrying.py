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


async def refusal_to_start(client, kind, **data):
    """The error and the message, or None if the request was taken. It leaves no search behind."""
    try:
        await client.request(kind, **data)
    except Refused as refused:
        return refused.error, refused.message
    await client.request("cancelsearch")
    return None
