"""With RUMPUS_REDIS_REPLICAS unset, a write waits for one replica wherever the primary has had any."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rumpus.client import Client, Refused
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.bus import connect
from rumpus_bus.settings import Settings
from rumpus_gateway.identity import Tokens
from tests.ops.console import rumpus, scrape, status_of
from tests.support.programs import environment
from tests.support.redis_cluster import RedisCluster, ask
from tests.support.redis_server import RedisServer
from tests.support.retrying import persist
from tests.support.tables import Draws
from tests.support.waiting import eventually, wait_until

CURE = "RUMPUS_REDIS_REPLICAS=0"


def attach_replica(processes, primary):
    ask(primary, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
    replica = RedisServer(processes)
    ask(replica, "REPLICAOF", "127.0.0.1", primary.port)
    wait_until(lambda: ask(replica, "ROLE")[3] == "connected", "the replica to copy the data")
    return replica


async def names_the_cure(stack):
    return any(CURE in warning for warning in (await status_of(stack))["warnings"])


async def test_a_replica_that_is_attached_in_play_is_waited_for_until_a_typed_0(make_stack, cleanup):
    stack = make_stack(matchmakers=0, redis="default", partitions=2)
    [gateway], [worker] = stack.gateways, stack.workers["tictactoe"]
    table = await Draws().open(stack.url, cleanup)
    replica = await asyncio.to_thread(attach_replica, stack.processes, stack.redis)

    async def commits_are_withheld():
        await table.step()
        with stack.redis.client() as redis:
            return any(redis.hexists(key, "updates") for key in redis.keys("*tictactoe:progress"))

    await eventually(commits_are_withheld, "the worker to notice the replica")
    replica.process.kill()
    chat = asyncio.create_task(table.players[0].request("chat", gid=table.gid, text="unconfirmed"))
    assert await names_the_cure(stack)
    assert not chat.done() or chat.exception()
    chat.cancel()

    # Redis remembers, and a missing replica blocks no start.
    ask(stack.redis, "HDEL", keys.INSTALLATION, "replicated")
    for process in stack.redis.process, gateway:
        await asyncio.to_thread(process.restart)
    assert (await scrape(stack.url))["rumpus_redis_replicas_missing"] == 1

    for process in gateway, worker:
        process.options["env"] = stack.environment(redis_replicas=0)
        await asyncio.to_thread(process.restart)
    await table.step()
    assert not await names_the_cure(stack)


async def test_a_replica_that_is_copying_pauses_nothing_and_is_followed_until_it_has_the_data(processes):
    primary, replica = RedisServer(processes, repl_diskless_sync_delay=600), RedisServer(processes)
    settings = Settings(redis_url=primary.url)
    async with connect(settings):
        pass
    # A command takes no looks of its own, so the one below is the last that begins.
    async with connect(settings, as_service=False) as bus:
        ask(replica, "REPLICAOF", "127.0.0.1", primary.port)
        await eventually(lambda: "slave0" in ask(primary, "INFO", "replication"), "the replica to connect")
        ask(primary, "CONFIG", "RESETSTAT")
        await bus._replication.look_at_all()
        await eventually(lambda: "cmdstat_hkeys" in ask(primary, "INFO", "commandstats"), "the look")
        await bus.writer.write("key", "SET", "key", 1)
        ask(primary, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
        await eventually(lambda: bus.writer.replicas_for("key"), "writes to wait for the replica")


async def test_a_backup_is_no_replica_and_one_of_a_replicated_redis_names_the_cure(processes, tmp_path):
    primary = RedisServer(processes)
    async with connect(Settings(redis_url=primary.url)):
        pass
    backup = tmp_path / "backup.rdb"
    command = ["redis-cli", "-p", str(primary.port), "--rdb", backup]
    # Redis keeps it waiting for five seconds, listed as a replica.
    taking = processes.start("backup", command)
    await eventually(lambda: "slave0" in ask(primary, "INFO", "replication"), "the backup to begin")
    async with connect(Settings(redis_url=primary.url)) as bus:
        await bus.writer.write("key", "SET", "key", 1)
    taking.kill()

    await asyncio.to_thread(attach_replica, processes, primary)
    async with connect(Settings(redis_url=primary.url)):
        await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True)
    lone = RedisServer(processes)
    lone.process.kill()
    shutil.rmtree(Path(lone.folder, "appendonlydir"))
    shutil.copy(backup, Path(lone.folder, "appendonly.aof"))
    lone.process.start()
    status = await rumpus(environment(redis_url=lone.url), "status", "--json")
    assert CURE in json.loads(status.stdout)["warnings"][0]


@pytest.mark.parametrize("hidden", [[], ["-info"]])
async def test_the_0_that_the_release_stored_counts_as_unset(processes, hidden):
    primary = RedisServer(processes)
    ask(primary, "HSET", keys.INSTALLATION, "format", 1, "partitions", 1, "secret", "old", "replicas", 0)
    replica = await asyncio.to_thread(attach_replica, processes, primary)
    ask(primary, "SET", "reached", 1)
    await eventually(lambda: ask(replica, "EXISTS", "reached"), "writes to reach the replica")
    ask(primary, "ACL", "SETUSER", "default", *hidden)
    async with connect(Settings(redis_url=primary.url), as_service=False) as bus:
        replica.process.freeze()
        with pytest.raises(BusError, match="too few"):
            await bus.writer.write("key", "SET", "key", 1)


async def test_services_that_start_together_agree_and_a_fail_over_changes_no_key(processes):
    server = RedisServer(processes)

    async def start():
        async with connect(Settings(redis_url=server.url)) as bus:
            return bus.installation.secret, bus.installation.account_key

    def stored():
        return tuple(ask(server, "HMGET", keys.INSTALLATION, "secret", "account_key"))

    assert set(await asyncio.gather(*(start() for _ in range(8)))) == {made := stored()}
    assert all(made)
    async with connect(Settings(redis_url=server.url, redis_replicas=1)) as bus:
        # As a replica that never had it would leave things.
        ask(server, "DEL", keys.INSTALLATION)
        replica = await asyncio.to_thread(attach_replica, processes, server)
        await eventually(lambda: bus.installation.replicated, "the replica to confirm it")
    assert tuple(ask(replica, "HMGET", keys.INSTALLATION, "secret", "account_key")) == made


async def test_nobody_gets_a_token_until_a_replica_holds_the_secret(make_stack):
    stack = make_stack(matchmakers=0, workers=(), redis="default", partitions=1, redis_replicas=1)

    async def log_in():
        async with Client(stack.url) as client:
            return client.token

    with pytest.raises(Refused, match="unavailable"):
        await log_in()
    # A fail-over has lost the installation, and another service has made it anew.
    ask(stack.redis, "HSET", keys.INSTALLATION, "secret", "another")
    await asyncio.to_thread(attach_replica, stack.processes, stack.redis)
    token = await persist(log_in)
    assert Tokens("another", Settings()).read(token)


@pytest.mark.slow
async def test_each_shard_of_a_cluster_goes_by_its_own_replicas(processes):
    cluster = await asyncio.to_thread(RedisCluster, processes)
    key = keys.shard(0)
    replicated = cluster.primary_of(key)
    lone = next(each for each in cluster.primaries() if each is not replicated)
    leaving, dying = cluster.replica_of(lone), cluster.replica_of(replicated)
    ask(leaving, "CLUSTER", "REPLICATE", replicated.id)
    await asyncio.to_thread(cluster.wait_settled)
    other_key = next(each for each in map(keys.shard, range(16)) if cluster.primary_of(each) is lone)
    settings = Settings(redis_url=cluster.url)
    async with connect(settings):
        for replica in leaving, dying:
            replica.process.kill()
    async with connect(settings) as bus:
        await bus.writer.write(other_key, "SET", f"{other_key}:test", 1)
        with pytest.raises(BusError, match="too few"):
            await bus.writer.write(key, "SET", f"{key}:test", 1)
    # The record moves with its slot, and says nothing of the shard to which it comes.
    await asyncio.to_thread(cluster.migrate, key, lone)
    async with connect(settings) as bus:
        await bus.writer.write(key, "SET", f"{key}:test", 1)


@pytest.mark.slow
async def test_a_fail_over_behind_sentinel_takes_back_no_move(make_stack, cleanup):
    stack = make_stack(matchmakers=0, redis="sentinel", partitions=2)
    redis, primary = stack.redis, stack.redis.primary
    table = await persist(lambda: Draws().open(stack.url, cleanup))
    await table.step()
    state = await table.players[0].join(table.gid)
    mover = next(player for player in table.players if player.uid == state["turn"])
    await asyncio.to_thread(redis.wait_settled)
    with primary.client() as client:
        [rooms] = client.keys("*tictactoe:items")
        before = client.hgetall(rooms)
        redis.cut_off_replicas_at_a_change()
        move = asyncio.create_task(mover.request("move", gid=table.gid, cell=8))
        await eventually(lambda: client.hgetall(rooms) != before, "the primary to store the move")
    primary.process.kill()
    redis.network.cut(None)
    await move
    assert (await persist(lambda: mover.join(table.gid)))["board"][8] is not None
