"""One process's share of a service. Leases decide who serves a lane; the fence keeps that safe."""

import asyncio
import os
import secrets
import socket
import time
from contextlib import suppress
from typing import Any

import structlog

from rumpus.records import NewerFormat
from rumpus_bus import keys
from rumpus_bus.engine.consumer import Consumer
from rumpus_bus.engine.machine import MachineFactory
from rumpus_bus.errors import BusError
from rumpus_bus.keys import LaneId
from rumpus_bus.reach import scripts
from rumpus_bus.reach.bus import Bus
from rumpus_bus.stored import roster

LEASE_SECONDS = 1.6
RENEW_SECONDS = 0.4
HANDOVER_SECONDS = 2
STAND_ASIDE_SECONDS = 10

_SHORTEST_PAUSE_SECONDS = 0.05

log = structlog.get_logger()


async def run_replica(
    bus: Bus, service: str, partitions: int, make_machine: MachineFactory, stop: asyncio.Event
) -> None:
    """Serve a share of the service's lanes until `stop`, then hand them over."""
    while not stop.is_set():
        replica = Replica(bus, service, partitions, make_machine)
        try:
            await replica.serve(stop)
        except* NewerFormat as found:
            log.error("standing aside for a newer replica", service=service, reason=str(found.exceptions[0]))
            await replica.renew(staying=False)
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), STAND_ASIDE_SECONDS)


class Replica:
    def __init__(self, bus: Bus, service: str, partitions: int, make_machine: MachineFactory) -> None:
        self._bus = bus
        self._service = service
        self._name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(2)}"
        self._lanes = [LaneId(service, partition) for partition in range(partitions)]
        self._held: list[int] = []
        self._lost_a_lane = asyncio.Event()
        groups = [[lane] for lane in self._lanes] if bus.is_cluster else [self._lanes]
        self._consumers = [(Consumer(bus, make_machine, self._lost_a_lane.set), lanes) for lanes in groups]

    async def serve(self, stop: asyncio.Event) -> None:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(consumer.run()) for consumer, _ in self._consumers]
            renewing = group.create_task(self._keep_renewing())
            await stop.wait()
            renewing.cancel()
            await self._hand_over()
            for task in tasks:
                task.cancel()

    async def renew(self, staying: bool) -> int | None:
        """Learn which lanes are ours. Returns how many replicas are staying, or None without an answer."""
        key = keys.leases(self._service)
        lease_ms = int(LEASE_SECONDS * 1000) if staying else 0
        try:
            replicas, *held = await self._bus.call(
                key, "EVALSHA", scripts.LEASE, 1, key, self._name, len(self._lanes), lease_ms
            )
        except BusError:
            # Going on with the lanes that are loaded is safe, and in a cluster theirs may be healthy nodes.
            return None
        if held != self._held:
            self._held = held
            log.info("serving", service=self._service, partitions=len(held), of=len(self._lanes))
        for consumer, lanes in self._consumers:
            consumer.grant([lane for lane in lanes if lane.partition in held])
        return int(replicas)

    async def _keep_renewing(self) -> None:
        reachable, gateways = True, keys.leases(roster.GATEWAYS)
        while True:
            self._lost_a_lane.clear()
            # Not awaited: in a cluster this key's node may be down while the leases' is not.
            self._bus.call(gateways, "EXISTS", gateways).add_done_callback(self._note_gateways)
            was_reachable, reachable = reachable, await self.renew(staying=True) is not None
            if reachable != was_reachable:
                log.warning("Redis is back" if reachable else "Redis is not answering", service=self._service)
            with suppress(TimeoutError):
                async with asyncio.timeout(RENEW_SECONDS):
                    await self._lost_a_lane.wait()
                await asyncio.sleep(_SHORTEST_PAUSE_SECONDS)

    def _note_gateways(self, listed: asyncio.Future[Any]) -> None:
        if not listed.exception():
            for consumer, _ in self._consumers:
                consumer.any_gateway = bool(listed.result())

    async def _hand_over(self) -> None:
        """Go on serving each lane until another replica has taken it."""
        give_up = time.monotonic() + HANDOVER_SECONDS
        while await self.renew(staying=False) and self._held and time.monotonic() < give_up:  # noqa: ASYNC110
            await asyncio.sleep(_SHORTEST_PAUSE_SECONDS)
