"""Rooms in play, for a test to do harm to."""

import asyncio

from rumpus.client import Client
from rumpus_bus import keys
from tests.faults.replicas import PARTITIONS
from tests.support.retrying import persist
from tests.support.tables import Draws


async def table_in_each_partition(url, cleanup):
    """Games of tic-tac-toe, by partition."""
    tables = {}
    while len(tables) < PARTITIONS:
        table = await persist(lambda: Draws().open(url, cleanup))
        if tables.setdefault(keys.partition_of(table.gid, PARTITIONS), table) is not table:
            await asyncio.gather(*(player.close() for player in table.players))
    return tables


async def play(tables, steps=1):
    for _ in range(steps):
        await asyncio.gather(*(table.step() for table in tables))


async def play_during(tables, harm, *arguments):
    """Keep moving while the blocking function runs, and a little after. Returns its result."""
    harming = asyncio.create_task(asyncio.to_thread(harm, *arguments))
    while not harming.done():
        await play(tables)
        await asyncio.wait([harming], timeout=0.05)
    await play(tables, 2)
    return harming.result()


def close_codes(tables):
    return {player.close_code for table in tables for player in table.players}


async def matched_pair(urls, cleanup):
    """Two players in a matched game of tic-tac-toe, in the order of `urls`."""
    players = [await cleanup.enter_async_context(Client(url)) for url in urls]
    for player in players:
        await player.request("search", game="tictactoe")
    for player in players:
        await player.join((await player.next("matched"))["gid"])
    return players


def were_sent_away(tables):
    """With 1012. A client then closes, with 1000, each new socket on which it cannot yet join."""
    return close_codes(tables) <= {1012, 1000}
