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
    return make_module_stack(matchmakers=0, workers=["minesweeper"])


@pytest.mark.parametrize(
    ("nuisance", "fate", "times"),
    [
        (nuisances.never_read, "closed", 1),
        (nuisances.flood, "rate_limited", 1000),
        (nuisances.repeat_the_costliest, "rate_limited", 200),
    ],
)
async def test_it_is_closed_or_refused(limited, cleanup, nuisance, fate, times):
    # With no limit on its requests, a socket that is never read fills up sooner.
    gateway = limited.add_gateway(rate_limit=0) if fate == "closed" else limited.gateways[0]
    table, tally = await Flags().open(gateway.url, cleanup), Counter()
    async with asyncio.timeout(PATIENCE), asyncio.TaskGroup() as group:
        misbehaving = group.create_task(nuisance(gateway.ws_url, tally))
        while tally[fate] < times:
            await table.step()
            await asyncio.sleep(0.25)
        misbehaving.cancel()
    await table.step()
    assert close_codes([table]) == {None}
