"""Who is listed among the leases. Gateways hold no partition, and are there only to be counted."""

import asyncio
import os
import socket
from contextlib import suppress

from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.reach import scripts
from rumpus_bus.reach.bus import Bus

GATEWAYS = "lobby.gateways"

RENEW_SECONDS = 2
_LEASE_MS = 5000


async def stay_listed(bus: Bus, gateway_id: str, stop: asyncio.Event) -> None:
    key, name = keys.leases(GATEWAYS), f"{socket.gethostname()}:{os.getpid()}:{gateway_id}"

    async def renew(lease_ms: int) -> None:
        with suppress(BusError):
            await bus.call(key, "EVALSHA", scripts.LEASE, 1, key, name, 0, lease_ms)

    while not stop.is_set():
        await renew(_LEASE_MS)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), RENEW_SECONDS)
    await renew(0)


def edition_of(replica: bytes) -> tuple[int, ...]:
    """The numbers at the end of a replica's name. One of the first release has none."""
    return tuple(map(int, replica.rpartition(b":")[2].split(b"-")[1:]))
