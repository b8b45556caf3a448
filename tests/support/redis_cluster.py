"""A real Redis Cluster: three primaries, each with replicas."""

import itertools
import time
from contextlib import suppress

import redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from tests.support.ports import free_port
from tests.support.redis_server import RedisServer
from tests.support.waiting import wait_until

HOST = "127.0.0.1"
SHARDS = 3


class RedisCluster:
    """Its `nodes` are `RedisServer`s, each given `program` and `config`. Every method blocks."""

    def __init__(self, processes, program=None, replicas=1, **config):
        usual = {
            "cluster_enabled": "yes",
            "cluster_require_full_coverage": "no",
            "cluster_allow_replica_migration": "no",
            "repl_diskless_sync_delay": 0,
        }
        self.nodes = [
            self.start_node(processes, program, usual | config) for _ in range((1 + replicas) * SHARDS)
        ]
        self.url = (
            self.nodes[0]
            .url.replace("://", "+cluster://", 1)
            .replace(str(self.nodes[0].port), str(self.nodes[0].public))
        )
        primaries, replicas = self.nodes[:SHARDS], self.nodes[SHARDS:]
        for epoch, node in enumerate(self.nodes, 1):
            node.id = ask(node, "CLUSTER", "MYID")
            ask(node, "CLUSTER", "SET-CONFIG-EPOCH", epoch)
        bounds = [REDIS_CLUSTER_HASH_SLOTS * shard // SHARDS for shard in range(SHARDS + 1)]
        for primary, (first, end) in zip(primaries, itertools.pairwise(bounds), strict=True):
            ask(primary, "CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        for node, other in itertools.combinations(self.nodes, 2):
            ask(node, "CLUSTER", "MEET", HOST, other.public, other.public_bus)
        for primary, replica in zip(itertools.cycle(primaries), replicas):
            wait_until(lambda: primary.id in ask(replica, "CLUSTER", "NODES"), "nodes to meet")  # noqa: B023
            ask(replica, "CLUSTER", "REPLICATE", primary.id)
        self.wait_settled()

    def start_node(self, processes, program, config):
        node = RedisServer(processes, program, cluster_port=(bus_port := free_port()), **config)
        node.public, node.public_bus = node.port, bus_port
        return node

    def client(self, **options):
        """A synchronous client, to be closed by the caller."""
        return redis.RedisCluster.from_url(self._living()[0].url, require_full_coverage=False, **options)

    def primary_of(self, key):
        slot = key_slot(key.encode())
        ranges = ask(self._living()[0], "CLUSTER", "SLOTS")
        [owner] = [primary[2] for first, last, primary, *_ in ranges if first <= slot <= last]
        return next(node for node in self.nodes if node.id == owner)

    def primaries(self):
        return [node for node in self._living() if ask(node, "ROLE")[0] == "master"]

    def replica_of(self, primary):
        return next(
            node for node in self._living() if ask(node, "ROLE")[:3] == ["slave", HOST, primary.public]
        )

    def migrate(self, key, target):
        """Move the key's slot in the steps that `redis-cli --cluster reshard` takes, a key at a time."""
        slot, source = key_slot(key.encode()), self.primary_of(key)
        ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
        ask(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
        while names := ask(source, "CLUSTER", "GETKEYSINSLOT", slot, 1):
            ask(source, "MIGRATE", HOST, target.port, names[0], 0, 60_000)
        for node in dict.fromkeys([target, source, *self.primaries()]):
            ask(node, "CLUSTER", "SETSLOT", slot, "NODE", target.id)
        self.wait_settled()

    def fail_over(self, primary):
        """The planned kind, in which the replica catches up first."""
        replica = self.replica_of(primary)
        ask_again_at = 0

        def step_down():
            nonlocal ask_again_at
            # One soon after an election is given no votes, and lapses.
            if time.monotonic() >= ask_again_at:
                ask_again_at = time.monotonic() + 1
                with suppress(redis.ResponseError):
                    ask(replica, "CLUSTER", "FAILOVER")
            return ask(primary, "ROLE")[0] == "slave"

        wait_until(step_down, "the primary to step down")
        self.wait_settled()

    def configure(self, name, value):
        for node in self._living():
            ask(node, "CONFIG", "SET", name, value)

    def wait_settled(self):
        """Until every node has the same map of the cluster, and every replica is in step."""

        def settled():
            nodes = self._living()
            maps = [sorted(map(_place, ask(node, "CLUSTER", "NODES").splitlines())) for node in nodes]
            roles = [ask(node, "ROLE") for node in nodes]
            return (
                all(each == maps[0] for each in maps)
                and all(role[0] == "master" or role[3] == "connected" for role in roles)
                and all("cluster_state:ok" in ask(node, "CLUSTER", "INFO") for node in nodes)
            )

        wait_until(settled, "the cluster to settle")

    def _living(self):
        return [node for node in self.nodes if node.process.alive]


def ask(node, *command):
    """Redis's own reply, which redis-py would reshape."""
    with node.client(decode_responses=True, protocol=2, socket_timeout=60) as client:
        client.response_callbacks.clear()
        return client.execute_command(*command)


def _place(line):
    """A node's id, its primary's and its slots, from a line of CLUSTER NODES."""
    fields = line.split()
    return fields[0], fields[3], fields[8:]
