"""Workers and matchmakers come and go, and no socket notices."""

import asyncio
from functools import partial

import pytest

from rumpus.client import Client
from rumpus_bus.keys import LaneId
from tests.faults.replicas import PARTITIONS, count, is_serving, lease_holders, wait_for_takeover
from tests.faults.scenes import close_codes, matched_pair, play, play_during, table_in_each_partition
from tests.support.retrying import persist, refusal_to_start
from tests.support.tables import Draws, Flags
from tests.support.waiting import eventually, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pairs(make_module_stack):
    return make_module_stack(matchmakers=2, workers=["tictactoe"] * 2, rate_limit=0)


@pytest.fixture
async def tables(pairs, cleanup):
    for worker in pairs.workers["tictactoe"]:
        await eventually(lambda worker=worker: is_serving(pairs, "tictactoe", worker), "a share for each")
    return list((await table_in_each_partition(pairs.url, cleanup)).values())


@pytest.mark.parametrize("ending", ["terminate", "kill"])
async def test_a_rolling_restart_closes_no_socket_and_keeps_a_seek(pairs, tables, cleanup, ending):
    seeker, other = [await cleanup.enter_async_context(Client(pairs.url)) for _ in range(2)]
    await seeker.request("search", game="tictactoe")

    def restart_all():
        for service, replicas in (
            ("tictactoe", pairs.workers["tictactoe"]),
            ("matchmaker", pairs.matchmakers),
        ):
            for leaving, staying in (replicas, replicas[::-1]):
                assert not getattr(leaving, ending)()
                wait_for_takeover(pairs, service, by=staying)
                leaving.start(wait=False)
                wait_until(lambda: is_serving(pairs, service, leaving), "the new replica")  # noqa: B023

    await play_during(tables, restart_all)
    await other.request("search", game="tictactoe")
    assert await seeker.next("matched") == await other.next("matched")
    assert close_codes(tables) == {None}


async def test_a_worker_woken_after_its_lease_changes_nothing(pairs, tables):
    sleeper, other = pairs.workers["tictactoe"]
    sleeper.freeze()
    # Its blocked read is handed the first of these moves, so it wakes with a commit to make.
    await play(tables, 3)
    assert set(lease_holders(pairs, "tictactoe").values()) == {other.pid}
    sleeper.thaw()
    await play_during(tables, wait_until, lambda: is_serving(pairs, "tictactoe", sleeper), "its return")
    assert close_codes(tables) == {None}


async def test_a_woken_worker_runs_the_timers_that_were_set_while_it_slept(make_stack):
    stack = make_stack(matchmakers=0, workers=["tictactoe"], idle_seconds=3, rate_limit=0, time_scale=0.5)
    [sleeper] = stack.workers["tictactoe"]
    sleeper.freeze()
    other = await asyncio.to_thread(stack.add_worker, "tictactoe", wait=False)
    await asyncio.to_thread(wait_for_takeover, stack, "tictactoe", by=other)
    async with Client(stack.url) as player:
        # The gateway may still take the game to be without a worker.
        await persist(lambda: player.request("newgame", game="tictactoe"))
    other.kill()
    sleeper.thaw()
    await eventually(lambda: count(stack, "rooms") == 0, "the empty room to be deleted")


async def test_a_game_without_a_worker_is_refused_clearly_while_the_others_go_on(make_stack, cleanup):
    stack = make_stack(workers=["tictactoe", "minesweeper"], rate_limit=0, time_scale=0.5)
    stranded, other = await Draws().open(stack.url, cleanup), await Flags().open(stack.url, cleanup)
    await play([stranded, other])
    [worker] = stack.workers["tictactoe"]
    worker.kill()
    newcomer = await cleanup.enter_async_context(Client(stack.url))
    refusal = partial(refusal_to_start, newcomer)

    def backlog():
        with stack.redis.client() as redis:
            return sum(redis.xlen(LaneId("tictactoe", partition).stream) for partition in range(PARTITIONS))

    error, message = await eventually(lambda: refusal("search", game="tictactoe"), "a refusal")
    assert error == "unavailable"
    assert "not being served" in message
    before = backlog()
    for _ in range(20):
        assert await refusal("newgame", game="tictactoe") == (error, message)
        assert await refusal("join", gid=stranded.gid) == (error, message)
        await other.step()
    assert backlog() <= before + 1  # a heart may have been on its way
    assert close_codes([other]) == {None}

    worker.start(wait=False)
    await play([stranded], 2)
    await matched_pair([stack.url] * 2, cleanup)
