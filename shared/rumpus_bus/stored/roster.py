"""Who is listed among the leases. Gateways hold no partition, and are there only to be counted."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import suppress

from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.bus import Bus

GATEWAYS = "lobby.gateways"
PULSES = keys.leases("lobby.pulses")
"""One sign of life from each gateway, for all lanes to share. It changes with every beat."""

RENEW_SECONDS = 2
_PULSE_SECONDS = 1.5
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


async def keep_pulse(bus: Bus, gateway_id: str, is_well: Callable[[], bool]) -> None:
    """Without one, each owner asks the gateway itself."""
    while True:
        if is_well():
            with suppress(BusError):
                await bus.call(PULSES, "EVALSHA", scripts.LEASE, 1, PULSES, gateway_id, 0, _LEASE_MS)
        await asyncio.sleep(_PULSE_SECONDS)


def read_pulses(reply: list[bytes]) -> set[tuple[str, bytes]]:
    """Each gateway and its last beat, from HGETALL."""
    return set(zip((name.decode().removeprefix("replica:") for name in reply[::2]), reply[1::2], strict=True))


def edition_of(replica: bytes) -> tuple[int, ...]:
    """The numbers at the end of a replica's name. One of the first release has none."""
    return tuple(map(int, replica.rpartition(b":")[2].split(b"-")[1:]))
