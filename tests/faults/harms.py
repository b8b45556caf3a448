"""The faults, and a seeded schedule of them."""

import asyncio
import time
from collections import defaultdict
from typing import NamedTuple

from rumpus_bus import keys
from rumpus_ops.up.network import gateway_health
from tests.faults.replicas import PARTITIONS, is_serving
from tests.support.redis_cluster import ask
from tests.support.waiting import wait_until

# The longest outlast the trial's clocks, a lease, and the silence after which a gateway is taken for dead.
LASTING_SECONDS = [0, 0, 0, 0.5, 1, 1, 2, 3, 3, 6, 7, 11]
OF_SERVICES = {"kill": 4, "terminate": 3, "freeze": 4}
OF_A_SERVER = {"kill": 3, "freeze": 1, "cut_connections": 4, "fill_memory": 2, "flush_scripts": 1}
OF_A_CLUSTER = {"migrate_slot": 4, "fail_over": 2, "cut_connections": 2, "flush_scripts": 1}


class Fault(NamedTuple):
    harm: str
    service: str
    """`gateway`, `matchmaker`, `redis` or a game."""
    pick: int
    """Chooses the replica or the partition."""
    seconds: float


def schedule(chance, count, games, cluster):
    services = {"gateway": 3, "matchmaker": 2, "redis": 1.5} | dict.fromkeys(games, 2)
    for _ in range(count):
        service = _weighted(chance, services)
        harms = (OF_A_CLUSTER if cluster else OF_A_SERVER) if service == "redis" else OF_SERVICES
        yield Fault(_weighted(chance, harms), service, chance.randrange(48), chance.choice(LASTING_SECONDS))


def _weighted(chance, weights):
    return chance.choices(list(weights), list(weights.values()))[0]


class Harms:
    """Faults overlap, but a process suffers one at a time, and one gateway is always left alone."""

    def __init__(self, stack, history):
        self.problems = []
        self._stack = stack
        self._history = history
        self._busy = defaultdict(asyncio.Lock)
        self._spare_gateways = asyncio.Semaphore(len(stack.gateways) - 1)

    def healthy_gateways(self):
        """What a balancer's health checks would leave."""
        return [gateway for gateway in self._stack.gateways if not self._busy[gateway].locked()]

    async def inflict(self, fault):
        """Returns when the harm has been undone."""
        if fault.service == "gateway":
            async with self._spare_gateways:
                await self._inflict(fault, self.healthy_gateways())
        elif fault.service == "redis":
            await self._inflict(fault, [getattr(self._stack.redis, "process", None)])
        else:
            await self._inflict(fault, self._stack.workers.get(fault.service, self._stack.matchmakers))

    async def _inflict(self, fault, replicas):
        process = replicas[fault.pick % len(replicas)]
        async with self._busy[process]:
            name = f"{fault.harm} {process.name if process else 'the cluster'}"
            self._history.add(None, "fault", f"{name} for {fault.seconds} s")
            if process and not process.alive:
                self.problems.append(f"{process.name} had ended by itself")
            await asyncio.to_thread(getattr(self, f"_{fault.harm}"), fault, process)
            self._history.add(None, "fault", f"{name} is over")

    def _kill(self, fault, process):
        process.kill()
        self._bring_back(fault, process)

    def _terminate(self, fault, process):
        if status := process.terminate():
            self.problems.append(f"{process.name} ended with status {status} on SIGTERM")
        self._bring_back(fault, process)

    def _freeze(self, fault, process):
        process.freeze()
        time.sleep(max(fault.seconds, 0.2))
        process.thaw()

    def _cut_connections(self, fault, _process):
        for node in self._redis_nodes():
            for kind in [("normal",), ("pubsub",), ("normal", "pubsub")][fault.pick % 3]:
                ask(node, "CLIENT", "KILL", "TYPE", kind)

    def _fill_memory(self, _fault, _process):
        ask(self._stack.redis, "CONFIG", "SET", "maxmemory", 1)
        # Briefly, since the hold of a seat does run while Redis is out of memory.
        time.sleep(0.5)
        ask(self._stack.redis, "CONFIG", "SET", "maxmemory", 0)

    def _flush_scripts(self, _fault, _process):
        for node in self._redis_nodes():
            ask(node, "SCRIPT", "FLUSH")

    def _migrate_slot(self, fault, _process):
        cluster, key = self._stack.redis, keys.codes(fault.pick % PARTITIONS)
        others = [node for node in cluster.primaries() if node is not cluster.primary_of(key)]
        cluster.migrate(key, others[fault.pick % len(others)])

    def _fail_over(self, fault, _process):
        primaries = self._stack.redis.primaries()
        self._stack.redis.fail_over(primaries[fault.pick % len(primaries)])

    def _redis_nodes(self):
        return getattr(self._stack.redis, "nodes", [self._stack.redis])

    def _bring_back(self, fault, process):
        time.sleep(fault.seconds)
        if fault.service == "redis":
            process.start()
            return

        def back():
            # Like a supervisor: a service that starts during a long outage of Redis gives up.
            if not process.alive:
                process.start(wait=False)
            if fault.service == "gateway":
                return (gateway_health(process.port) or {}).get("ready")
            return is_serving(self._stack, fault.service, process)

        wait_until(back, f"{process.name} to come back", timeout=120)
