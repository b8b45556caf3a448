"""Players come and go for ten minutes, and no service's memory may grow: python -m benchmarks.soak

Tables of all three games sit down, play and depart, each player from a new address. Some leave properly,
some only drop, and one comes back as a spectator. Limits stay on. The exit status is 1 if memory grew,
or anything was left behind.
"""

import argparse
import asyncio
import itertools
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ipaddress import IPv4Address
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import psutil
from redis.asyncio import Redis
from websockets.asyncio.client import connect

from benchmarks.command import count, run
from rumpus.client import Client
from rumpus_bus.operations.survey import survey
from rumpus_bus.redis_client.bus import connect as connect_bus
from rumpus_bus.settings import Settings
from rumpus_ops.bench.impostor import ImpostorParty
from rumpus_ops.bench.minesweeper import MinesweeperParty
from rumpus_ops.bench.party import Party
from rumpus_ops.bench.tictactoe import TicTacToeParty
from rumpus_ops.up.network import gateway_health
from rumpus_ops.up.process_group import ProcessGroup

PARTIES = (TicTacToeParty, MinesweeperParty, ImpostorParty)
SETTINGS = {"GRACE_SECONDS": 2, "IDLE_SECONDS": 10, "MASTER_TIMEOUT_SECONDS": 10, "MOVE_SECONDS": 10}
"""These are short, so that rooms are deleted many times over within the run."""
SAMPLES = 100
MOST_GROWTH = 0.5 * 2**20
"""Growth is measured from the run's third fifth to its last. In the first two, caches are filling."""
REGULARS = 20
"""Only these players rename and add devices: a new name is stored for a year, which is growth by design."""

Sample = dict[str, float]


class Crowd:
    def __init__(self, url: str) -> None:
        self.done: Counter[str] = Counter()
        self._url = url
        self._tokens: dict[int, str | None] = {}

    async def table(self, kind: type[Party]) -> None:
        party = kind(self._url, kind.usual_size)
        await party.arrive()
        for _ in range(random.randint(3, 20)):
            await asyncio.sleep(random.uniform(0, 0.4))
            await party.prepare()
            await party.move()
            self.done["moves"] += 1
        first, *others = (player.client for player in party.players)
        await first.request("chat", gid=party.gid, text="Good game")
        async with Client(self._url, token=first.token) as television:
            await television.join(party.gid, watch=True)
        for client in random.sample(others, len(others) // 2):
            await client.request("leave", gid=party.gid)
        await party.depart()
        self.done.update(rooms=1, sockets=len(party.players) + 1)

    async def strangers(self) -> None:
        async with Client(self._url) as one, Client(self._url) as other:
            for client in (one, other):
                await client.request("lobby", watch=True)
                await client.request("search", game="tictactoe")
            for client in (one, other):
                await client.join((await client.next("matched"))["gid"])
        self.done.update(rooms=1, sockets=2)

    async def regular(self) -> None:
        place = random.randrange(REGULARS)
        async with Client(self._url, token=self._tokens.get(place)) as client:
            await client.request("setname", name=f"Regular {random.randrange(1000)}")
            await client.request("linkdevice")
            self._tokens[place] = client.token
        self.done.update(sockets=1)

    async def arrivals(self, seconds: float) -> list[int]:
        """Count the sockets opened in each fifth of the run, since a gateway's memory follows that."""
        totals = [0]
        for _ in range(5):
            await asyncio.sleep(seconds / 5)
            totals.append(self.done["sockets"])
        return [later - earlier for earlier, later in itertools.pairwise(totals)]

    async def come_and_go(self, seat: int, end: float) -> None:
        while time.monotonic() < end:
            async with asyncio.timeout(60):
                if seat:
                    await self.table(PARTIES[seat % len(PARTIES)])
                else:
                    await asyncio.gather(self.strangers(), self.regular(), asyncio.sleep(0.5))


@contextmanager
def rumpus_up(port: int) -> Iterator[tuple[psutil.Process, str]]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RUMPUS_")}
    environment |= {f"RUMPUS_{name}": str(value) for name, value in SETTINGS.items()}
    environment["RUMPUS_TRUSTED_PROXIES"] = "127.0.0.1"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as data, closing(ProcessGroup()) as group:
        command = [str(Path(sys.executable).with_name("rumpus")), "up", "--port", str(port), "--data", data]
        up = group.start(command, env=environment, stdout=subprocess.DEVNULL)
        while gateway_health(port) != {"ready": True, "absent": []}:
            if up.poll() is not None:
                sys.exit("Rumpus did not start.")
            time.sleep(0.2)
        yield psutil.Process(up.pid), f"unix://{data}/redis.sock"
        up.terminate()
        up.wait()


def services_of(up: psutil.Process) -> dict[str, psutil.Process]:
    """A service that dies fails the run, since it is not looked for again."""
    services = {"supervisor": up}
    for child in up.children():
        words = child.cmdline()
        if "worker" in words:
            services[f"{words[-1]} worker"] = child
        elif named := {"gateway", "matchmaker"}.intersection(words):
            services[named.pop()] = child
        elif child.name().endswith("-server"):
            services["Redis"] = child
    return dict(sorted(services.items(), key=lambda service: service[0].lower()))


async def sample(services: dict[str, psutil.Process], redis: Redis, seconds: float) -> list[Sample]:
    samples = []
    for _ in range(SAMPLES):
        await asyncio.sleep(seconds / SAMPLES)
        resident: Sample = {name: process.memory_info().rss for name, process in services.items()}
        samples.append(resident | {"Redis, `used_memory`": (await redis.info("memory"))["used_memory"]})
    return samples


async def left_behind(redis_url: str) -> int:
    """Count the rooms, players and seeks that are still there a minute after the last player has gone."""
    async with connect_bus(Settings(redis_url=redis_url)) as bus:
        for _ in range(60):
            found = await survey(bus, ())
            left = found.users + found.seekers + sum(game.rooms for game in found.games.values())
            if not left:
                break
            await asyncio.sleep(1)
    return left


def report(samples: list[Sample]) -> list[str]:
    """Prints the mean of each fifth of the run, and returns the names of what grew."""
    fifth = len(samples) // 5
    print("| MiB | First fifth | Second | Third | Fourth | Last | Third to last |\n" + "| --- " * 7 + "|")
    grew = []
    for name in samples[0]:
        means = [mean(each[name] for each in samples[at : at + fifth]) for at in range(0, 5 * fifth, fifth)]
        growth = means[4] - means[2]
        print(f"| {name} | {' | '.join(f'{each / 2**20:.1f}' for each in means)} | {growth / 2**20:+.2f} |")
        if growth > MOST_GROWTH:
            grew.append(name)
    return grew


async def soak(up: psutil.Process, redis_url: str, port: int, tables: int, seconds: int) -> None:
    crowd = Crowd(f"http://127.0.0.1:{port}")
    end = time.monotonic() + seconds
    addresses = map(IPv4Address, itertools.count(int(IPv4Address("10.0.0.1"))))

    def connect_as_if_forwarded(url: str, **options: Any) -> connect:
        return connect(url, additional_headers={"X-Forwarded-For": str(next(addresses))}, **options)

    with patch("rumpus.client.connect", connect_as_if_forwarded):
        async with Redis.from_url(redis_url) as redis, asyncio.TaskGroup() as group:
            sampling = group.create_task(sample(services_of(up), redis, seconds))
            for seat in range(tables + 1):
                group.create_task(crowd.come_and_go(seat, end))
            arrivals = group.create_task(crowd.arrivals(seconds))
    grew = report(sampling.result())
    print(f"| Sockets opened | {' | '.join(f'{each:,}' for each in arrivals.result())} | |")
    left = await left_behind(redis_url)
    print(f"\n{', '.join(f'{number:,} {what}' for what, number in crowd.done.items())}; {left} left behind.")
    if grew or left:
        sys.exit(f"Grew: {', '.join(grew) or 'nothing'}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=count, default=600, help="(default 600)")
    parser.add_argument("--tables", type=count, default=18, help="at a time (default 18)")
    options = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with rumpus_up(port) as (up, redis_url):
        run(soak(up, redis_url, port, options.tables, options.seconds))


if __name__ == "__main__":
    main()
