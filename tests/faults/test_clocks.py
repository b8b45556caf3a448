"""Nobody loses on time to an outage, however much longer than the clocks it lasts."""

import asyncio
import time

import pytest

from rumpus_bus.timing import Timing
from tests.faults.scenes import matched_pair
from tests.support.retrying import persist

pytestmark = pytest.mark.slow

CLOCK_SECONDS = 4


def outlast_by_killing(process, seconds):
    process.kill()
    time.sleep(seconds)
    process.start()


def outlast_by_freezing(process, seconds):
    process.freeze()
    time.sleep(seconds)
    process.thaw()


OUTAGES = {
    "the only worker is frozen": lambda stack: outlast_by_freezing(stack.workers["tictactoe"][0], 5),
    "Redis is killed": lambda stack: outlast_by_killing(stack.redis.process, 5),
    "a gateway is frozen, but not for long enough to be dropped": lambda stack: outlast_by_freezing(
        stack.gateways[0], 5
    ),
    "the only gateway is killed": lambda stack: outlast_by_killing(
        stack.gateways[0], Timing().gateway_dead + CLOCK_SECONDS + 1
    ),
}


@pytest.fixture(scope="module")
def timed(make_module_stack):
    return make_module_stack(rate_limit=0, move_seconds=CLOCK_SECONDS, grace_seconds=CLOCK_SECONDS)


@pytest.mark.parametrize("outage", OUTAGES)
async def test_the_game_goes_on_after(timed, cleanup, outage):
    players = await matched_pair([timed.url] * 2, cleanup)
    gid = players[0].gid
    await asyncio.to_thread(OUTAGES[outage], timed)
    for player in players:
        await persist(lambda player=player: player.join(gid))
    # The second look is later than any timer that was overdue.
    state = await persist(lambda: players[0].join(gid))
    assert (state["screen"], state["result"]) == ("play", None)


async def test_the_clock_does_run_out_on_a_player_who_is_served(timed, cleanup):
    player, _ = await matched_pair([timed.url] * 2, cleanup)
    assert (await player.next("gameover"))["reason"] == "timeout"
