"""The three ways to replicate Redis, each spread over three machines, with two replicas of each primary.

Every method blocks.
"""

import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import redis

from rumpus_ops.up.redis_program import find_redis
from tests.support.network import HOST, Network
from tests.support.ports import free_port
from tests.support.redis_cluster import RedisCluster, ask
from tests.support.redis_server import RedisServer
from tests.support.waiting import wait_until

MACHINES = 3
DOWN_AFTER_MS = 1500
NAME = "rumpus"


class _Shard:
    """One primary. `public` is the port by which others reach a node."""

    def __init__(self, processes, **config):
        self.network = processes.cleanup.enter_context(closing(Network()))
        self.nodes = []
        for machine in range(MACHINES):
            public = self.network.relay(lambda at=machine: (self.nodes[at].process, self.nodes[at].port))
            usual = {"replica_announce_port": public, "repl_diskless_sync_delay": 0}
            self.nodes.append(node := RedisServer(processes, **usual | config))
            node.public, node.machine = public, machine
        self.primary = self.nodes[0]
        for node in self.nodes[1:]:
            ask(node, "REPLICAOF", HOST, self.primary.public)

    def client(self, **options):
        return self.primary.client(socket_timeout=2, **options)

    def primaries(self):
        return [self.primary]

    def processes_on(self, machine):
        return [self.nodes[machine].process]

    def cut_off_replicas_at_a_change(self):
        """The next commit that changes a room will be the first to reach no replica.

        After an earlier cut, a commit of the clock could come first, and its worker would wait there.
        """
        self.network.cut_before(":items", [node.process for node in self.nodes if node is not self.primary])

    def is_followed_by(self, count):
        with suppress(redis.RedisError), self.client() as client:
            client.set("probe", 1, px=1)
            return client.wait(count, 100) >= count
        return False

    def wait_settled(self):
        wait_until(
            lambda: self.is_followed_by(MACHINES - 1), "both replicas to follow the primary", timeout=120
        )


class MovingAddress(_Shard):
    """As a managed service has it. Open connections stay with the old primary."""

    def __init__(self, processes):
        super().__init__(processes)
        self.url = f"redis://{HOST}:{self.network.relay(lambda: (self.primary.process, self.primary.port))}"
        self.wait_settled()

    def notice_loss(self, machine, seconds):
        if self.primary.machine == machine and seconds * 1000 > DOWN_AFTER_MS:
            time.sleep(DOWN_AFTER_MS / 1000)
            self.promote()

    def fail_over(self, primary):
        """The old primary stays up, as a replica."""
        self.promote()
        self.notice_return(primary.machine)
        self.wait_settled()

    def notice_return(self, machine):
        if (node := self.nodes[machine]) is not self.primary:
            ask(node, "REPLICAOF", HOST, self.primary.public)

    def promote(self):
        """The replica that is furthest ahead becomes the primary."""
        replicas = [node for node in self.nodes if node is not self.primary]
        for node in replicas:
            ask(node, "REPLICAOF", HOST, 1)
        other, self.primary = sorted(replicas, key=_offset)
        ask(self.primary, "REPLICAOF", "NO", "ONE")
        ask(other, "REPLICAOF", HOST, self.primary.public)


def _offset(node):
    with node.client() as client:
        return client.info("replication")["master_repl_offset"]


class Sentinels(_Shard):
    def __init__(self, processes, password=None):
        super().__init__(processes)
        self._password = password
        self.sentinels = []
        _Shard.wait_settled(self)
        for machine in range(MACHINES):
            self._add_sentinel(processes, machine)
        self.url = f"redis+sentinel://{','.join(f'{HOST}:{each.public}' for each in self.sentinels)}/{NAME}"
        self.wait_settled()

    def _add_sentinel(self, processes, machine):
        port = free_port()
        public = self.network.relay(lambda: (self.sentinels[machine], port))
        file = Path(tempfile.mkdtemp(prefix="sentinel-", dir=processes.folder), "sentinel.conf")
        lines = [
            f"port {port}",
            f"bind {HOST}",
            f"sentinel announce-port {public}",
            f"sentinel monitor {NAME} {HOST} {self.primary.public} 2",
            f"sentinel down-after-milliseconds {NAME} {DOWN_AFTER_MS}",
            f"sentinel failover-timeout {NAME} 4000",
            f"requirepass {self._password}" if self._password else "",
        ]
        file.write_text("\n".join(lines) + "\n")
        self.sentinels.append(sentinel := processes.start("sentinel", [find_redis(), file, "--sentinel"]))
        sentinel.port, sentinel.public = port, public

    def processes_on(self, machine):
        return [self.nodes[machine].process, self.sentinels[machine]]

    def client(self, **options):
        if views := self._views():
            newest = max(views, key=lambda view: view["config-epoch"])
            self.primary = next(node for node in self.nodes if node.public == newest["port"])
        return super().client(**options)

    def notice_loss(self, machine, seconds):
        pass

    def notice_return(self, machine):
        pass

    def wait_settled(self):
        def agree():
            views = [
                (view["port"], view["flags"], view["num-slaves"], view["num-other-sentinels"])
                for view in self._views()
            ]
            return self.is_followed_by(2) and views == [(self.primary.public, "master", 2, 2)] * MACHINES

        wait_until(agree, "the sentinels to agree", timeout=120)

    def _views(self):
        views = []
        for sentinel in self.sentinels:
            options = {"password": self._password, "socket_timeout": 0.3, "retry": None, "protocol": 2}
            with suppress(redis.RedisError), redis.Redis(HOST, sentinel.port, **options) as client:
                views.append(client.sentinel_master(NAME, return_responses=True))
        return views


class ReplicatedCluster(RedisCluster):
    def __init__(self, processes):
        self.network = processes.cleanup.enter_context(closing(Network()))
        super().__init__(
            processes, replicas=2, cluster_node_timeout=DOWN_AFTER_MS, cluster_replica_validity_factor=0
        )
        for index, node in enumerate(self.nodes):
            node.machine = (index + index // MACHINES) % MACHINES

    def start_node(self, processes, program, config):
        started, bus_port = [], free_port()
        public = self.network.relay(lambda: (started[0].process, started[0].port))
        public_bus = self.network.relay(lambda: (started[0].process, bus_port))
        announced = {
            "cluster_announce_ip": HOST,
            "cluster_announce_port": public,
            "cluster_announce_bus_port": public_bus,
        }
        started.append(node := RedisServer(processes, program, cluster_port=bus_port, **config | announced))
        node.public, node.public_bus = public, public_bus
        return node

    def processes_on(self, machine):
        return [node.process for node in self.nodes if node.machine == machine]

    def notice_loss(self, machine, seconds):
        pass

    def notice_return(self, machine):
        pass
