"""What a service checks and learns when it first reaches Redis."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import structlog
from redis.asyncio import Redis, RedisCluster
from redis.exceptions import ResponseError

from rumpus_bus import keys
from rumpus_bus.errors import StartupError

FORMAT = 1
OLDEST_REDIS = 7

log = structlog.get_logger()


@dataclass(frozen=True)
class Installation:
    """Fixed by the first service to start."""

    partitions: int
    secret: str


async def check_server(redis: Redis, expects_cluster: bool) -> None:
    """Refuse a server that cannot work, and warn of one that can lose rooms."""
    # A managed Redis may leave out any part of it.
    info: dict[str, Any] = {}
    with suppress(ResponseError):
        info = await redis.info()
    version = str(info.get("redis_version", OLDEST_REDIS))
    if int(version.partition(".")[0]) < OLDEST_REDIS:
        raise StartupError(f"Redis {version} is too old: Rumpus needs {OLDEST_REDIS}.0 or newer, or Valkey")
    if bool(info.get("cluster_enabled", expects_cluster)) != expects_cluster:
        kind, scheme = ("not a cluster", "redis://") if expects_cluster else ("a cluster", "redis+cluster://")
        raise StartupError(f"this Redis is {kind}: start RUMPUS_REDIS_URL with {scheme}")
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        log.warning("Redis may evict rooms: set maxmemory-policy to noeviction", policy=policy)
    try:
        config = await redis.config_get("appendfsync", "cluster-require-full-coverage")
    except ResponseError:
        config = {"appendfsync": "unknown, as CONFIG is not allowed"}
    if not info.get("aof_enabled", True):
        log.warning("Redis loses moves if it restarts: set appendonly to yes and appendfsync to always")
    elif (fsync := config.get("appendfsync", "unknown")) != "always":
        log.warning(
            "Redis can lose the latest moves in a crash: set appendfsync to always", appendfsync=fsync
        )
    if expects_cluster and config.get("cluster-require-full-coverage") == "yes":
        log.warning("One dead shard will stop every room: set cluster-require-full-coverage to no")


async def read_or_create(redis: Redis | RedisCluster, partitions: int) -> Installation:
    client: Any = redis
    wanted = {"format": FORMAT, "partitions": partitions, "secret": secrets.token_urlsafe(32)}
    stored = await client.hgetall(keys.INSTALLATION)
    # Read first, so that a service can start against a Redis that is out of memory.
    if missing := wanted.keys() - stored.keys():
        for field in missing:
            await client.hsetnx(keys.INSTALLATION, field, wanted[field])
        stored = await client.hgetall(keys.INSTALLATION)
    if int(stored["format"]) > FORMAT:
        raise StartupError("this Redis holds the data of a later release of Rumpus: upgrade this service")
    return Installation(int(stored["partitions"]), stored["secret"])
