"""One real Redis."""

import tempfile

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from rumpus_ops.up.redis_program import find_redis
from tests.support.ports import free_port


class RedisServer:
    """`config` adds to redis.conf or overrides it: `maxmemory_policy="allkeys-lru"`.

    Give `url` when that changes how it is reached; `{port}` in it or in `config` stands for its port.
    """

    def __init__(self, processes, program=None, url="redis://127.0.0.1:{port}", extra=(), **config):
        self.port = free_port()
        self.url = url.format(port=self.port)
        self.folder = tempfile.mkdtemp(prefix="redis-", dir=processes.folder)
        usual = {
            "port": self.port,
            "bind": "127.0.0.1",
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
        }
        command = [program or find_redis()]
        for name, value in (usual | config).items():
            command += [f"--{name.replace('_', '-')}", str(value).format(port=self.port)]
        self.process = processes.start("redis", [*command, *extra], self._answers, cwd=self.folder)
        self.process.wait_ready()

    def client(self, **options):
        """A synchronous client, to be closed by the caller."""
        return redis.Redis.from_url(self.url, retry=Retry(NoBackoff(), 0), **options)

    def _answers(self, _process):
        try:
            with self.client() as client:
                return client.ping()
        except redis.RedisError:
            return False
