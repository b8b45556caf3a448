"""What the gateway knows of the other services, and of Redis."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress

import structlog

from rumpus.messages import Sentence
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.loops import contained, repeat
from rumpus_bus.redis_client.bus import Bus

NEARLY_FULL = 0.9
"""The share of `maxmemory` from which new rooms are refused, to leave the rest to games under way."""

log = structlog.get_logger()


def absence_of(service: str) -> Sentence:
    if service == keys.SEEKS:
        return Sentence("Matchmaking is not being served just now. Try again in a little while.")
    return Sentence("This game is not being served just now. Try again in a little while.")


class Health:
    def __init__(self, bus: Bus, games: Iterable[str], keeps_results: bool) -> None:
        self._services = [*keys.LOBBY, *games]
        self.unserved = dict.fromkeys(self._services, time.monotonic())
        """The services that had no replica when last looked at, and since when that has been seen."""
        self.nearly_full = False
        self.offers_records = False
        self.refused = False
        """Whether every primary answers, but takes no writes."""
        self._bus = bus
        self._keeps_results = keeps_results

    def is_absent(self, service: str) -> bool:
        since = self.unserved.get(service)
        return since is not None and time.monotonic() - since > self._bus.timing.service_absent

    async def run(self) -> None:
        await repeat("watching the services", self._look_again, seconds=1)

    async def _look_again(self) -> float | None:
        await self.look()
        return 0.2 if self.unserved or self.refused else None

    async def look(self) -> None:
        await asyncio.gather(
            self._look_at_redis(), self._look_for_records(), *map(self._look_for, self._services)
        )

    async def _look_for(self, service: str) -> None:
        key = keys.leases(service)
        try:
            # COUNT is above the size of the hash, so one call scans all of it.
            _, fields = await self._bus.shards.read(
                key, "HSCAN", key, 0, "MATCH", "replica:*", "COUNT", 100_000
            )
            if fields:
                self.unserved.pop(service, None)
            else:
                self.unserved.setdefault(service, time.monotonic())
        except BusError:
            # Redis's own outage says nothing about the service.
            if service in self.unserved:
                self.unserved[service] = time.monotonic()

    async def _look_for_records(self) -> None:
        """A page is told this only at its login, so a scorekeeper's restart must not change it."""
        leases, installation = keys.leases(keys.SCOREKEEPER), keys.INSTALLATION
        read = self._bus.shards.read
        with suppress(BusError):
            found = await read(leases, "EXISTS", leases) or (
                self._keeps_results and await read(installation, "HEXISTS", installation, "database")
            )
            if found and not self.offers_records:
                log.info("offering records")
            self.offers_records = bool(found)

    async def _look_at_redis(self) -> None:
        probes = self._bus.key_by_node().values()
        self.refused = all(await asyncio.gather(*map(self._bus.refusal, probes)))
        down = set(map(self._bus.node, map(keys.codes, self._bus.shards.down)))
        answering = [key for key in probes if self._bus.node(key) not in down]
        self.nearly_full = any(await asyncio.gather(*map(self._is_nearly_full, answering)))

    async def _is_nearly_full(self, key: str) -> bool:
        with contained("reading Redis's memory"):
            memory = await self._bus.primaries.info(key, "memory")
            used = int(memory.get("used_memory", 0)) - int(memory.get("mem_not_counted_for_evict", 0))
            limit = int(memory.get("maxmemory", 0))
            return limit > 0 and used > limit * NEARLY_FULL
        return False
