"""One client misbehaves, on the gateway and the worker of a game that goes on."""

import asyncio
from collections import Counter

import pytest

from tests.faults import nuisances
from tests.faults.scenes import close_codes
from tests.support.tables import Flags
from tests.support.waiting import PATIENCE


@pytest.fixture(scope="module")
def limited(make_module_stack):
    # Ten times the usual allowance, so that the socket which is never read fills up sooner.
    return make_module_stack(matchmakers=0, workers=["minesweeper"], rate_limit=300)


@pytest.mark.parametrize(
    ("nuisance", "fate", "times"),
    [
        (nuisances.never_read, "closed", 1),
        (nuisances.flood, "rate_limited", 2000),
        (nuisances.repeat_the_costliest, "rate_limited", 200),
    ],
)
async def test_it_is_closed_or_refused(limited, cleanup, nuisance, fate, times):
    table, tally = await Flags().open(limited.url, cleanup), Counter()
    async with asyncio.timeout(PATIENCE), asyncio.TaskGroup() as group:
        misbehaving = group.create_task(nuisance(limited.ws_url, tally))
        while tally[fate] < times:
            await table.step()
            await asyncio.sleep(0.1)
        misbehaving.cancel()
    await table.step()
    assert close_codes([table]) == {None}
