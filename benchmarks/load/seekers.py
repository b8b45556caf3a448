"""Players who search for an opponent, join the room, leave it once play begins, and search again."""

import asyncio
import time

from rumpus.client import Client

TIMEOUT_SECONDS = 30


async def match_flat_out(clients: list[Client], seconds: float) -> list[float]:
    """Returns, for each match, how long one of its players waited from `search` to `matched`."""
    waits: list[float] = []
    in_a_match: set[Client] = set()
    end = time.monotonic() + seconds

    async def keep_searching(client: Client) -> None:
        while time.monotonic() < end:
            client.unread.clear()
            started = time.perf_counter()
            await client.request("search", game="tictactoe")
            gid = (await client.next("matched", timeout=None))["gid"]
            waited = time.perf_counter() - started
            in_a_match.add(client)
            await client.request("join", gid=gid)
            state = await client.next("state", gid=gid, screen="play", timeout=TIMEOUT_SECONDS)
            if state["turn"] == client.uid:
                waits.append(waited)
            await client.request("leave", gid=gid)
            in_a_match.remove(client)

    async with asyncio.TaskGroup() as group:
        searching = [group.create_task(keep_searching(client)) for client in clients]
        await asyncio.sleep(seconds)
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while in_a_match or sum(not task.done() for task in searching) > 1:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        for task in searching:  # the last to search may find nobody
            task.cancel()
    await asyncio.gather(*(client.request("cancelsearch") for client in clients), return_exceptions=True)
    return waits
