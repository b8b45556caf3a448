"""The checker is worth something only if a broken engine fails it."""

import itertools
import sys

import pytest

from tests.faults import mutants
from tests.faults.checker import Checker
from tests.faults.harms import Fault
from tests.faults.trial import Trial
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("flaw", "harm", "seconds"), [("no_fence", "freeze", 3), ("publish_before_storing", "kill", 0)]
)
async def test_a_broken_engine_is_caught_losing_moves(make_stack, flaw, harm, seconds):
    stack = make_stack(matchmakers=0, workers=[], rate_limit=0)
    command = [sys.executable, mutants.__file__, flaw, "worker", "impostor"]
    stack.workers["impostor"] = [stack.processes.start(flaw, command, env=stack.environment()) for _ in "ab"]
    turns = itertools.count()

    async def caught():
        await trial.harms.inflict(Fault(harm, "impostor", next(turns), seconds))
        return "lost" in {violation.guarantee for violation in Checker(trial.history).violations}

    async with Trial(stack, seed=1, rooms_of_each_kind=12) as trial:
        await eventually(lambda: Checker(trial.history).tally["Impostor moves"] > 50, "play to begin")
        assert await eventually(caught, "the checker to report a loss", timeout=120)


async def test_an_engine_that_does_not_wait_for_the_replicas_is_caught(make_stack):
    stack = make_stack(
        gateways=3, matchmakers=0, workers=[], redis="moving-address", redis_replicas=1, rate_limit=0
    )
    command = [sys.executable, mutants.__file__, "publish_before_the_replicas_answer", "worker", "impostor"]
    stack.workers["impostor"] = [
        stack.processes.start("hasty", command, env=stack.environment()) for _ in "abc"
    ]

    async def caught():
        await trial.harms.inflict(Fault("cut_off", "machine", 1, 4))
        return "lost" in {violation.guarantee for violation in Checker(trial.history).violations}

    async with Trial(stack, seed=1, rooms_of_each_kind=12) as trial:
        await eventually(lambda: Checker(trial.history).tally["Impostor moves"] > 50, "play to begin")
        assert await eventually(caught, "the checker to report a loss", timeout=120)
