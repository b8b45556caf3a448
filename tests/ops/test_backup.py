"""The backup and the restore that the manual gives."""

import asyncio
import shutil
import subprocess
from pathlib import Path

import pytest

from rumpus.client import Client
from rumpus_bus.stored import bans
from tests.support.programs import program
from tests.support.retrying import persist


@pytest.mark.parametrize("kind", ["default", "newest", "valkey"])
@pytest.mark.needs("other-redis")
async def test_a_game_goes_on_from_a_backup(make_stack, tmp_path, kind):
    stack = make_stack(matchmakers=0, redis=kind)
    backup, folder = tmp_path / "rumpus.rdb", Path(stack.redis.folder)
    async with Client(stack.url) as ann, Client(stack.url) as bob:
        gid = (await ann.request("newgame", game="tictactoe"))["gid"]
        await ann.join(gid)
        first, second = (ann, bob) if (await bob.join(gid))["turn"] == ann.uid else (bob, ann)
        await first.request("move", gid=gid, cell=4)
        with stack.redis.client() as redis:
            redis.sadd(bans.BANS, "network:192.0.2.1/32")
            redis.config_set("repl-diskless-sync-delay", 0)  # saves the test five seconds
        command = [program("redis-cli", "redis-server"), "-u", stack.redis_url, "--rdb", backup]
        await asyncio.to_thread(subprocess.run, command, check=True)
        await second.request("move", gid=gid, cell=0)

    for process in stack.processes.started:
        process.kill()
    shutil.rmtree(folder / "appendonlydir")
    shutil.copy(backup, folder / "appendonly.aof")
    await asyncio.to_thread(stack.redis.process.start)
    await asyncio.to_thread(stack.redis.process.restart)  # it must outlast the next start too
    for process in (*stack.gateways, *stack.workers["tictactoe"]):
        process.start(wait=False)
    await asyncio.to_thread(stack.populate, gateways=0, matchmakers=0, workers=())

    async with Client(stack.url, token=second.token) as back:
        state = await persist(lambda: back.join(gid))
        assert (state["board"], state["turn"]) == ([None] * 4 + ["X"] + [None] * 4, back.uid)
        await back.request("move", gid=gid, cell=8)
    with stack.redis.client() as redis:
        assert redis.scard(bans.BANS) == 1
