"""Redis restarts, forgets, or fills up."""

import asyncio
import shutil

import pytest

from rumpus.client import Client, Refused
from tests.faults import aftermath
from tests.faults.replicas import count
from tests.faults.scenes import close_codes, play, were_sent_away
from tests.support.redis_cluster import ask
from tests.support.retrying import persist
from tests.support.tables import Draws
from tests.support.waiting import eventually


async def test_a_redis_that_lost_writes_closes_sockets_and_serves_an_earlier_state(
    make_stack, cleanup, tmp_path
):
    stack = make_stack(redis="default", rate_limit=0)
    table = await Draws().open(stack.url, cleanup)
    await play([table], 2)
    stack.redis.process.freeze()
    shutil.copytree(stack.redis.folder, tmp_path / "earlier")
    stack.redis.process.thaw()
    await play([table], 3)

    stack.redis.process.kill()
    await eventually(lambda: were_sent_away([table]), "the sockets to be closed first")
    shutil.copytree(tmp_path / "earlier", stack.redis.folder, dirs_exist_ok=True)
    await asyncio.to_thread(stack.redis.process.start)
    assert await table.progress(await persist(lambda: table.players[0].join(table.gid))) == 2
    table.acknowledged = table.attempted = 2
    await play([table], 3)
    assert aftermath.ended_or_failed(stack) == []


@pytest.fixture(scope="module")
def forgetful(make_module_stack):
    return make_module_stack(redis="default", rate_limit=0, idle_seconds=3)


@pytest.fixture
def leave_room_for(forgetful):
    def limit(size):
        with forgetful.redis.client() as redis:
            redis.config_set("maxmemory", redis.info("memory")["used_memory"] + size)

    yield limit
    ask(forgetful.redis, "CONFIG", "SET", "maxmemory", 0)


async def test_as_memory_runs_short_new_rooms_are_refused_until_old_ones_end(
    forgetful, cleanup, leave_room_for
):
    table = await Draws().open(forgetful.url, cleanup)
    leave_room_for(700_000)
    makers = [await cleanup.enter_async_context(Client(forgetful.url)) for _ in range(20)]

    async def make_rooms(maker):
        with pytest.raises(Refused, match="out of room") as refused:
            for _ in range(2000):
                await maker.request("newgame", game="tictactoe")
        assert refused.value.error == "unavailable"

    await asyncio.gather(*map(make_rooms, makers))
    await play([table], 2)
    await persist(lambda: makers[0].request("newgame", game="tictactoe"))
    assert close_codes([table]) == {None}


async def test_with_no_memory_at_all_moves_are_refused_and_rooms_still_end(
    forgetful, cleanup, leave_room_for
):
    staying, going = await Draws().open(forgetful.url, cleanup), await Draws().open(forgetful.url, cleanup)
    ask(forgetful.redis, "CONFIG", "SET", "maxmemory", 1)
    with pytest.raises(Refused, match="out of room"):
        await staying.players[0].request("move", gid=staying.gid, cell=4)
    await asyncio.to_thread(forgetful.workers["tictactoe"][0].restart)
    for player in going.players:
        await player.close()
    await eventually(lambda: count(forgetful, "rooms") == 1, "the empty rooms to be deleted")
    leave_room_for(10_000_000)
    await play([staying], 2)
    assert aftermath.ended_or_failed(forgetful) == []
