"""Each function does some harm, and yields rows: a fault, what was timed, and the seconds."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from rumpus.client import Client, Refused
from rumpus_bus import keys
from tests.faults.nuisances import NUISANCES
from tests.faults.pauses.probes import GAME, Probes, probing, quiet_client
from tests.faults.replicas import count, is_serving, lease_holders
from tests.support.processes import Process
from tests.support.redis_cluster import ask
from tests.support.retrying import persist
from tests.support.stack import Stack
from tests.support.waiting import eventually, wait_until

PAUSE = "longest pause"
REPEATS = 3
ROOMS = 20_000
SOCKETS = 5_000


class Row(NamedTuple):
    fault: str
    timed: str
    seconds: float


Rows = AsyncIterator[Row]


async def _worst(probes: Probes, harm: Callable[[], object], mend: Callable[[], object]) -> float:
    waits = []
    for _ in range(REPEATS):
        waits.append(await probes.longest_wait(asyncio.to_thread(harm)))
        await asyncio.to_thread(mend)
    return max(waits)


async def _seconds(awaitable: Awaitable[object]) -> float:
    started = time.monotonic()
    await awaitable
    return time.monotonic() - started


def _bring_back(stack: Stack, service: str, process: Process) -> None:
    process.thaw() if process.alive else process.start(wait=False)
    wait_until(partial(is_serving, stack, service, process), "its share")
    time.sleep(0.5)


async def replicas(stack: Stack) -> Rows:
    worker = stack.workers[GAME][0]
    mend = partial(_bring_back, stack, GAME, worker)

    def restart_all() -> None:
        for service, processes in ((GAME, stack.workers[GAME]), ("matchmaker", stack.matchmakers)):
            for process in processes:
                process.terminate()
                _bring_back(stack, service, process)

    def kill_the_busy_matchmaker() -> None:
        pid = lease_holders(stack, keys.SEEKS)[keys.SEEK_POOL.partition]
        stack.matchmakers.sort(key=lambda process: process.pid != pid)
        stack.matchmakers[0].kill()

    async with probing(stack.url) as probes:
        yield Row("None", PAUSE, await probes.longest_wait(asyncio.sleep(3)))
        pause = await probes.longest_wait(asyncio.to_thread(restart_all))
        yield Row("SIGTERM, then start, of each worker and matchmaker in turn", PAUSE, pause)
        yield Row("`kill -9` of a worker", PAUSE, await _worst(probes, worker.kill, mend))
        pause = await _worst(
            probes, kill_the_busy_matchmaker, lambda: _bring_back(stack, "matchmaker", stack.matchmakers[0])
        )
        yield Row("`kill -9` of a matchmaker", PAUSE, pause)

        async def freeze_and_wake() -> None:
            worker.freeze()
            await asyncio.sleep(4)
            await asyncio.to_thread(mend)

        yield Row("A worker frozen for 4 s, then woken", PAUSE, await probes.longest_wait(freeze_and_wake()))


async def gateways(stack: Stack) -> Rows:
    first, second = stack.gateways
    async with probing(first.url) as probes:
        probes.send_to(second.ws_url)
        pause = await probes.longest_wait(asyncio.to_thread(first.terminate))
        yield Row("SIGTERM of a gateway", PAUSE, pause)
        await asyncio.to_thread(first.start)

        async def strand_a_player(harm: Callable[[], None]) -> None:
            await (stranded := quiet_client(second.url, reconnect=False)).connect()
            await eventually(lambda: count(stack, "users") == len(probes.clients) + 1, "the count to rise")
            harm()
            counting = eventually(lambda: count(stack, "users") == len(probes.clients), "the count to fall")
            counted.append(await _seconds(counting))
            await stranded.close()

        counted: list[float] = []
        probes.send_to(first.ws_url)
        pause = await probes.longest_wait(strand_a_player(second.kill))
        yield Row("`kill -9` of a gateway", PAUSE, pause)
        yield Row("", "until the counts are right", counted.pop())
        await asyncio.to_thread(second.start)
        await strand_a_player(second.freeze)
        second.thaw()
        yield Row("A gateway frozen", "until the counts are right", counted.pop())


async def redis(stack: Stack) -> Rows:
    server = stack.redis
    async with probing(stack.url) as probes:
        server.process.kill()
        await asyncio.sleep(2)
        await asyncio.to_thread(server.process.start)
        seconds = await _seconds(probes.all_served())
        yield Row("`kill -9` of Redis, down for 2 s", "from its return until all are served", seconds)

        def cut() -> None:
            for kind in ("pubsub", "normal"):
                ask(server, "CLIENT", "KILL", "TYPE", kind)
            time.sleep(0.5)

        yield Row("Every connection to Redis cut", PAUSE, await _worst(probes, cut, lambda: None))
        ask(server, "CONFIG", "SET", "maxmemory", 1)
        await asyncio.sleep(2)
        ask(server, "CONFIG", "SET", "maxmemory", 0)
        async with quiet_client(stack.url) as maker:
            new_room = persist(partial(maker.request, "newgame", game=GAME))
            seconds = await _seconds(asyncio.gather(probes.all_served(), new_room))
        yield Row("Redis out of memory", "from having room until all are served", seconds)


async def no_worker(stack: Stack) -> Rows:
    async def refused() -> bool:
        with suppress(Refused):
            await client.request("search", game="tictactoe")
            await client.request("cancelsearch")
            return False
        return True

    async with probing(stack.url) as probes, quiet_client(stack.url) as client:
        stack.workers["tictactoe"][0].kill()
        waiting = asyncio.create_task(_seconds(eventually(refused, "a refusal")))
        pause = await probes.longest_wait(waiting)
        yield Row("No worker for a game", "until its players are told", waiting.result())
        yield Row("", "longest pause in another game", pause)


async def nuisances(stack: Stack) -> Rows:
    async def misbehave(name: str) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(NUISANCES[name](limited.ws_url, Counter()), 5)

    limited = await asyncio.to_thread(stack.add_gateway, rate_limit=30)
    async with probing(limited.url) as probes:
        for name in NUISANCES:
            pause = await probes.longest_wait(misbehave(name))
            yield Row(f"A client that {name}", "longest pause of the others", pause)
    limited.kill()


async def many_sockets(stack: Stack) -> Rows:
    first, second = stack.gateways[:2]
    clients: list[Client] = []
    states = Counter[str]()

    async def seat_pairs(pairs: int) -> None:
        for _ in range(pairs):
            pair = [
                quiet_client(first.url, on_frame=lambda frame: states.update([frame["type"]])) for _ in "ab"
            ]
            await asyncio.gather(*(client.connect() for client in pair))
            gid = (await pair[0].request("newgame", game=GAME))["gid"]
            await asyncio.gather(*(client.join(gid) for client in pair))
            clients.extend(pair)

    await asyncio.gather(*(seat_pairs(SOCKETS // 100) for _ in range(50)))
    for client in clients:
        client.url = second.ws_url
    states.clear()
    first.kill()
    back = eventually(lambda: all(client.reconnections and client.gid for client in clients), "all to return")
    seconds = await _seconds(back)
    assert states["state"] >= SOCKETS
    yield Row(f"{SOCKETS:,} sockets reconnecting to one gateway", "until all are in their rooms", seconds)
    await asyncio.gather(*(client.close() for client in clients))
    await asyncio.to_thread(first.start)


async def many_rooms(stack: Stack) -> Rows:
    async def make_rooms(rooms: int) -> None:
        async with quiet_client(stack.url) as client:
            for _ in range(rooms):
                gid = (await client.request("newgame", game=GAME))["gid"]
                await client.request("join", gid=gid)
                await client.request("click", gid=gid, coordinates={"x": 4, "y": 4})

    await asyncio.gather(*(make_rooms(ROOMS // 200) for _ in range(200)))
    worker = stack.workers[GAME][0]
    async with probing(stack.url) as probes:
        pause = await _worst(probes, worker.kill, partial(_bring_back, stack, GAME, worker))
        yield Row(f"`kill -9` of a worker, with {ROOMS:,} rooms on the two", PAUSE, pause)


MEASUREMENTS = [replicas, gateways, redis, no_worker, nuisances, many_sockets, many_rooms]
