"""A gateway goes, and its players come back through another."""

import asyncio
import signal
from contextlib import AsyncExitStack

from rumpus.client import Client
from rumpus_games.tictactoe import TicTacToe
from rumpus_ops.up.network import gateway_health
from tests.faults.replicas import count, stored_room
from tests.faults.scenes import close_codes, play, play_during
from tests.support.tables import Draws
from tests.support.waiting import eventually


def send_elsewhere(tables, gateway):
    """What a balancer does with their next connection."""
    for table in tables:
        for player in table.players:
            player.url = gateway.ws_url


async def test_on_sigterm_it_turns_unready_then_sheds_its_sockets_a_few_at_a_time(make_stack, cleanup):
    stack = make_stack(gateways=2, rate_limit=0)
    leaving, staying = stack.gateways
    tables = [await Draws().open(leaving.url, cleanup) for _ in range(20)]
    send_elsewhere(tables, staying)
    leaving.signal(signal.SIGTERM)
    await eventually(lambda: not gateway_health(leaving.port)["ready"], "it to turn unready")
    await eventually(lambda: close_codes(tables) == {None, 1012}, "some sockets to close before the rest")
    assert await play_during(tables, leaving.wait) == 0
    assert close_codes(tables) == {1012}
    await eventually(lambda: count(stack, "users") == 40, "everyone to be counted once")


async def test_the_counts_come_right_after_one_is_killed_and_one_frozen(make_stack, cleanup):
    stack = make_stack(gateways=3, rate_limit=0, time_scale=0.5)
    killed, frozen, healthy = stack.gateways
    returning, asleep = await Draws().open(killed.url, cleanup), await Draws().open(frozen.url, cleanup)
    await cleanup.enter_async_context(Client(killed.url, reconnect=False))
    await play([returning, asleep])
    await eventually(lambda: count(stack, "users") == 5, "everyone to be counted")
    send_elsewhere([returning], healthy)
    killed.kill()
    frozen.freeze()
    await play([returning], 2)
    await eventually(lambda: count(stack, "users") == 2, "only those who came back to be counted")

    # Once their room has dropped these two, they must not carry on as if they had missed nothing.
    await eventually(lambda: not stored_room(stack, TicTacToe, asleep.gid).connections(), "it to drop them")
    frozen.thaw()
    await eventually(lambda: close_codes([asleep]) == {1012}, "the woken gateway to close their sockets")
    await asyncio.gather(returning.step(), asleep.step())
    await eventually(lambda: count(stack, "users") == 4, "them to be counted again")


async def test_every_spectator_of_a_killed_gateway_gets_back(make_stack):
    stack = make_stack(gateways=2, matchmakers=0, rate_limit=0)
    async with AsyncExitStack() as cleanup:
        crowd = [await cleanup.enter_async_context(Client(stack.url, reconnect=False)) for _ in range(150)]
        gid = (await crowd[0].request("newgame", game="tictactoe"))["gid"]
        await asyncio.gather(*(each.join(gid, watch=True) for each in crowd))
        stack.gateways[0].kill()
        back = [
            await cleanup.enter_async_context(Client(stack.gateways[1].url, token=each.token))
            for each in crowd
        ]
        states = await asyncio.gather(*(each.join(gid, watch=True) for each in back))
        assert [state["watching"] for state in states] == [True] * 150
