"""A replica's lease. It says that the process is alive, so a thread renews it while the loop is busy."""

import asyncio
import os
import secrets
import socket
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from rumpus_bus import keys
from rumpus_bus.engine.watch import WATCH
from rumpus_bus.errors import BusError
from rumpus_bus.meters import LEASED
from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.stored.roster import edition_of

LEASE_SECONDS = 1.6
RENEW_SECONDS = 0.4

Edition = tuple[int, ...]
"""Of two replicas, the one with the higher can read all that the other can."""


class Grant(NamedTuple):
    partitions: list[int]
    orphans: list[int]
    """Those just taken whose last holder did not hand them over."""
    editions: list[Edition]
    """Of the replicas that are staying."""


class Lease:
    def __init__(self, bus: Bus, service: str, partitions: int, edition: Edition) -> None:
        self.edition = edition
        self._bus = bus
        self._service = service
        self._key = keys.leases(service)
        self._partitions = partitions
        # In the name, since the first release's script fails on any other field.
        marks = "".join(f"-{number}" for number in edition)
        self._name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(2)}{marks}"
        self._renewed = time.monotonic()
        self._stretched_until = 0.0
        self._ended = threading.Event()

    def __enter__(self) -> "Lease":
        LEASED[self._service] = False
        threading.Thread(target=self._stand_by, name="lease", daemon=True).start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._ended.set()

    async def renew(self, staying: bool) -> Grant:
        """May raise `BusError`."""
        self._renewed = time.monotonic()
        lease_ms = self._milliseconds() if staying else 0
        try:
            now_ms, held, orphans, names = await self._bus.call(
                self._key, "EVALSHA", scripts.LEASE, 1, self._key, self._name, self._partitions, lease_ms
            )
        except BusError:
            LEASED[self._service] = False
            raise
        LEASED[self._service] = True
        self._bus.clock.observe(now_ms)
        return Grant(held, orphans, list(map(edition_of, names)))

    async def stretch(self, seconds: float) -> None:
        """Before work that may keep even the thread from running."""
        self._stretched_until = time.monotonic() + seconds
        with suppress(BusError):
            await self._bus.call(self._key, *self._holding())

    def _milliseconds(self) -> int:
        return int(1000 * (LEASE_SECONDS + max(0, self._stretched_until - time.monotonic())))

    def _holding(self) -> tuple[str | int, ...]:
        return "EVALSHA", scripts.HOLD, 1, self._key, self._name, self._milliseconds()

    def _stand_by(self) -> None:
        while not self._ended.wait(RENEW_SECONDS):
            WATCH.look_from_another_thread(RENEW_SECONDS)
            if time.monotonic() - self._renewed > 1.5 * RENEW_SECONDS:
                asyncio.run(self._hold())

    async def _hold(self) -> None:
        pipe = self._bus.open_pipe_in_another_thread(self._key)
        try:
            with suppress(BusError):
                await pipe.call(self._holding())
        finally:
            pipe.close()
