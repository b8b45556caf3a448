"""The kinds of Redis that a stack can run on: `pytest --redis KIND`, or `make_stack(redis=KIND)`.

Each takes the stack's `Processes`, starts what it needs there, and returns something with a `url`.
"""

from tests.support.programs import program
from tests.support.redis_cluster import RedisCluster
from tests.support.redis_replicated import MovingAddress, ReplicatedCluster, Sentinels
from tests.support.redis_server import RedisServer

REDIS_KINDS = {
    "default": RedisServer,
    "newest": lambda processes: RedisServer(processes, program("redis-server")),
    "valkey": lambda processes: RedisServer(processes, program("valkey-server")),
    "cluster": RedisCluster,
    "moving-address": MovingAddress,
    "sentinel": Sentinels,
    "replicated-cluster": ReplicatedCluster,
}
REPLICATED = ["moving-address", "sentinel", "replicated-cluster"]
