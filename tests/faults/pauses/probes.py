"""Players who ask twenty times a second, and time each request from its first try to its success."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from rumpus.client import Client
from rumpus_bus import keys
from tests.faults.replicas import PARTITIONS
from tests.support.retrying import persist

GAME = "minesweeper"
INTERVAL_SECONDS = 0.05


class Probes:
    """One sets and clears a flag in each partition, and one more starts and cancels a search."""

    def __init__(self) -> None:
        self.clients: list[Client] = []
        self._waits: list[float] = []
        self._served_at: dict[Client, float] = {}

    def send_to(self, url: str) -> None:
        """Where a balancer would send their next connection."""
        for client in self.clients:
            client.url = url

    async def all_served(self) -> None:
        since = time.monotonic()
        while min(self._served_at.values()) < since:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def longest_wait(self, during: Awaitable[object]) -> float:
        self._waits = []
        await during
        await self.all_served()
        return max(self._waits)

    async def keep_asking(self, client: Client) -> None:
        self.clients.append(client)
        self._served_at[client] = 0
        for on in itertools.cycle([True, False]):
            started = time.monotonic()
            await persist(partial(_ask, client, on))
            self._served_at[client] = time.monotonic()
            self._waits.append(time.monotonic() - started)
            await asyncio.sleep(INTERVAL_SECONDS)


def quiet_client(url: str, reconnect: bool = True, on_frame: Callable[..., None] = lambda _: None) -> Client:
    return Client(url, reconnect=reconnect, on_frame=on_frame)


@asynccontextmanager
async def probing(url: str) -> AsyncIterator[Probes]:
    probes, maker = Probes(), quiet_client(url)
    await maker.connect()
    rooms: dict[int, str] = {}
    while len(rooms) < PARTITIONS:
        gid = (await persist(partial(maker.request, "newgame", game=GAME)))["gid"]
        rooms[keys.partition_of(gid, PARTITIONS)] = gid
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(probes.keep_asking(maker))]
        for gid in rooms.values():
            await (client := quiet_client(url)).connect()
            await client.join(gid)
            tasks.append(group.create_task(probes.keep_asking(client)))
        await asyncio.sleep(1)
        yield probes
        for task in tasks:
            task.cancel()
    await asyncio.gather(*(client.close() for client in probes.clients))


async def _ask(client: Client, on: bool) -> None:
    if client.gid:
        await client.request("check", gid=client.gid, coordinates={"x": 0, "y": 0}, checkState=on)
    elif on:
        await client.request("search", game=GAME)
    else:
        await client.request("cancelsearch")
