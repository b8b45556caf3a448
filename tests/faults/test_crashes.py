"""Each service is killed once. test_schedule.py has the longer, overlapping faults."""

import asyncio

import pytest

from rumpus.client import Client
from rumpus_ops.up.network import gateway_json
from tests.faults.replicas import freeze_as_a_spare
from tests.faults.scenes import close_codes, matched_pair, play
from tests.support.retrying import persist
from tests.support.tables import Draws
from tests.support.waiting import eventually

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def stack(make_module_stack):
    stack = make_module_stack(matchmakers=2, workers=["tictactoe"] * 2, redis="default", rate_limit=0)
    stack.add_scorekeeper()
    for service, (owner, spare) in {"matchmaker": stack.matchmakers, **stack.workers}.items():
        freeze_as_a_spare(stack, service, spare, owner)
    return stack


@pytest.fixture
async def table(stack, cleanup):
    """A game that is three moves in. Each further step checks that no move was lost or made twice."""
    table = await persist(lambda: Draws().open(stack.url, cleanup))
    await play([table], 3)
    return table


async def test_a_game_goes_on_after_the_gateway_is_killed(stack, table):
    await asyncio.to_thread(stack.gateways[0].restart)
    await play([table], 2)
    assert all(player.reconnections for player in table.players)


async def test_a_game_goes_on_after_the_worker_is_killed_and_no_socket_closes(stack, table):
    stack.workers["tictactoe"][0].kill()
    stack.workers["tictactoe"][1].thaw()
    await play([table], 2)
    assert close_codes([table]) == {None}


async def test_a_search_goes_on_after_the_matchmaker_is_killed(stack, cleanup):
    early, late = [await cleanup.enter_async_context(Client(stack.url)) for _ in range(2)]
    await early.request("search", game="tictactoe")
    stack.matchmakers[0].kill()
    stack.matchmakers[1].thaw()
    await persist(lambda: late.request("search", game="tictactoe"))
    assert await early.next("matched") == await late.next("matched")


async def test_a_round_that_ends_while_the_scorekeeper_is_dead_is_counted(stack, cleanup):
    winner, loser = await matched_pair([stack.url] * 2, cleanup)
    stack.scorekeepers[0].kill()
    await loser.request("resign", gid=loser.gid)
    await asyncio.to_thread(stack.scorekeepers[0].start)

    def record():
        player = gateway_json(stack.gateways[0].port, f"/api/players/{winner.uid}") or {}
        return player.get("games", {}).get("tictactoe")

    assert (await eventually(record, "the round to be counted"))["played"] == 1


async def test_a_game_goes_on_after_redis_is_killed(stack, table):
    await asyncio.to_thread(stack.redis.process.restart)
    await play([table], 2)
    assert table.acknowledged == 5
