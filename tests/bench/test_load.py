import asyncio

import pytest

from rumpus_ops.bench.load import Load
from rumpus_ops.bench.plan import PARTIES, Plan
from rumpus_ops.bench.tally import Total
from tests.support.waiting import eventually


@pytest.mark.parametrize("game", PARTIES)
async def test_a_party_plays_round_after_round_without_a_refusal(stack, game):
    party = Plan.from_options(stack.url, game, 6, None, None, 1).new_party()
    await party.arrive()
    try:
        while party.players[0].view["round"] < 3:
            await party.prepare()
            await party.move()
    finally:
        await party.depart()
    assert party.reconnections == 0


@pytest.fixture(scope="module")
def own_stack(make_module_stack):
    return make_module_stack(matchmakers=0, rate_limit=0)


async def test_a_stall_counts_against_every_move_that_it_delays(own_stack):
    gateway = own_stack.gateways[0]
    async with Load(Plan(own_stack.url, "tictactoe", 1, 2, rate=100, seconds=0.3)) as load:
        await load.seat()
        gateway.freeze()
        playing = asyncio.create_task(load.play())
        await eventually(lambda: len(load._rooms[0].due_times) >= 15, "15 moves to fall due")
        await asyncio.sleep(0.3)  # the rest of the stall
        gateway.thaw()
        await playing
        latencies = load.take_tally().latencies
    assert sum(latency > 0.29 for latency in latencies) >= 15  # from the actual send, only one would be


async def test_play_goes_on_after_the_gateway_is_killed(own_stack):
    total = Total()
    async with Load(Plan(own_stack.url, "tictactoe", 2, 2, rate=None, seconds=170)) as load:
        await load.seat()
        playing = asyncio.create_task(load.play())
        await asyncio.to_thread(own_stack.gateways[0].kill)
        await asyncio.to_thread(own_stack.gateways[0].start)
        total.add(load.take_tally())
        before = total.counts.moves
        while total.counts.moves < before + 40 or total.counts.reconnections < 4:
            await asyncio.sleep(0.05)
            total.add(load.take_tally())
        playing.cancel()
        await asyncio.wait([playing])
    assert total.counts.reconnections == 4
    assert total.counts.errors["connection_lost"] == 0
