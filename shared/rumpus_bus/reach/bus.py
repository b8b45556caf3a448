"""The way to Redis, be it one server or a cluster."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import structlog
from redis.asyncio import ConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, BusyLoadingError, RedisClusterException, RedisError

from rumpus_bus import keys
from rumpus_bus.errors import BusError, StartupError
from rumpus_bus.keys import LaneId
from rumpus_bus.reach import installation, refusals, scripts
from rumpus_bus.reach.clock import RedisClock
from rumpus_bus.reach.installation import Installation
from rumpus_bus.reach.pipe import CONNECT_SECONDS, Argument, Node, Pipe, RedisCommand
from rumpus_bus.settings import Settings

LONGEST_BACKLOG = 5000
"""Entries in one stream."""
STARTUP_PATIENCE_SECONDS = 5

log = structlog.get_logger()


class Bus:
    """Open one with `connect`."""

    installation: Installation

    def __init__(self, url: str) -> None:
        self.is_cluster = "+cluster://" in url
        url = url.replace("+cluster://", "://", 1)
        # A write that redis-py retried could land twice.
        options: dict[str, Any] = {
            "retry": Retry(NoBackoff(), 0),
            "decode_responses": True,
            "socket_connect_timeout": CONNECT_SECONDS,
            "socket_timeout": CONNECT_SECONDS,
        }
        self._seed: Redis = Redis.from_url(url, **options)
        self.redis: Redis | RedisCluster = (
            RedisCluster.from_url(url, require_full_coverage=False, **options)
            if self.is_cluster
            else self._seed
        )
        """For rare commands. Frequent ones go through `call`."""
        pool: Any = ConnectionPool.from_url(url)
        parsed = pool.make_connection()
        tls = parsed.ssl_context.get() if hasattr(parsed, "ssl_context") else None
        self._seed_node = (
            Node(parsed.path, None, None) if hasattr(parsed, "path") else Node(parsed.host, parsed.port, tls)
        )
        self._greeting: list[RedisCommand] = []
        if parsed.password:
            self._greeting.append(("AUTH", parsed.username or "default", parsed.password))
        if parsed.db:
            self._greeting.append(("SELECT", parsed.db))
        self._greeting += [("SCRIPT", "LOAD", source) for source in scripts.SOURCES]
        self.clock = RedisClock()
        self._refusals = refusals.RefusalLog()
        self._pipes: dict[Node, Pipe] = {}
        self._remapping: asyncio.Task[None] | None = None

    @property
    def partitions(self) -> int:
        return self.installation.partitions

    def lane(self, service: str, name: str) -> LaneId:
        """The lane of a room's code or a player's uid."""
        return LaneId(service, keys.partition_of(name, self.partitions))

    def node(self, key: str) -> Node:
        """The primary that holds the key, as far as is known."""
        if isinstance(self.redis, RedisCluster):
            # For a slot that nobody is known to hold, the seed's answer will prompt a new map.
            with suppress(RedisClusterException):
                if found := self.redis.get_node_from_key(key):
                    return Node(found.host, int(found.port), self._seed_node.tls)
        return self._seed_node

    def call(self, key: str, *command: Argument) -> asyncio.Future[Any]:
        """Run a command that does not block, on the key's node. It fails with a `BusError`."""
        node = self.node(key) if self.is_cluster else self._seed_node
        pipe = self._pipes.get(node)
        if pipe is None or pipe.closed:
            pipe = self._pipes[node] = self.open_pipe(node)
        return pipe.call(command)

    def append(self, lane: LaneId, entry: bytes, *, even_if_full: bool = False) -> asyncio.Future[Any]:
        """Add an entry to a lane's stream. The result is its time, or 0 if the backlog is too long."""
        script = scripts.APPEND_EVEN_IF_FULL if even_if_full else scripts.APPEND
        return self.call(
            lane.stream, "EVALSHA", script, 2, lane.stream, lane.progress, LONGEST_BACKLOG, entry
        )

    def open_pipe(
        self, node: Node, on_push: Callable[[Any], None] | None = None, *, in_another_thread: bool = False
    ) -> Pipe:
        """A connection of one's own, to block or subscribe on. The caller closes it."""
        return Pipe(node, self._greeting, (lambda _: None) if in_another_thread else self.note, on_push)

    def key_by_node(self) -> dict[Node, str]:
        """One of our keys on each primary."""
        return {self.node(key): key for key in map(keys.codes, range(self.partitions))}

    async def refusal(self, key: str) -> str | None:
        """Why the key's node would refuse a commit, if it answers and would."""
        try:
            await self.call(key, "EVALSHA", scripts.PROBE, 1, key, keys.channel(0, "probe"))
        except BusError as error:
            return refusals.explain(str(error))
        return None

    def note(self, trouble: str) -> None:
        """Log its cause, and ask the cluster again which node holds what."""
        self._refusals.note(trouble)
        if isinstance(self.redis, RedisCluster) and (self._remapping is None or self._remapping.done()):
            self._remapping = asyncio.create_task(self._remap(self.redis))

    async def _remap(self, cluster: RedisCluster) -> None:
        # redis-py forgets the address that it was given, which is all that is left once every node has moved.
        seed = self._seed_node.host, self._seed_node.port or 0
        with suppress(RedisError, RedisClusterException, OSError):
            await cluster.nodes_manager.initialize(additional_startup_nodes_info=[seed])
        await asyncio.sleep(0.1)

    async def _open(self, settings: Settings) -> None:
        place = ":".join(str(part) for part in (self._seed_node.host, self._seed_node.port) if part)
        give_up = time.monotonic() + STARTUP_PATIENCE_SECONDS
        checked = False
        while True:
            try:
                if not checked:
                    await installation.check_server(self._seed, self.is_cluster)
                    checked = True
                self.installation = await installation.read_or_create(self.redis, settings.partitions)
                return
            except AuthenticationError:
                raise StartupError(f"Redis at {place} refused the password in RUMPUS_REDIS_URL") from None
            except BusyLoadingError:
                log.info("waiting for Redis to load its data")
            except (RedisError, RedisClusterException, OSError) as error:
                if time.monotonic() > give_up:
                    raise StartupError(f"cannot reach Redis at {place}: {error}") from None
            await asyncio.sleep(0.2)

    async def _close(self) -> None:
        for pipe in self._pipes.values():
            pipe.close()
        if self._remapping:
            self._remapping.cancel()
        for client in {self._seed, self.redis}:
            await client.aclose()


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Bus]:
    """Reach Redis, or raise `StartupError`. Later outages never close the bus."""
    bus = Bus(settings.redis_url)
    try:
        await bus._open(settings)
        yield bus
    finally:
        await bus._close()
