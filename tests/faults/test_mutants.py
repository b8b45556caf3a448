"""The checker is worth something only if a broken engine fails it.

Each test brings about the one order of events in which a flaw shows. The sound engine goes through it too.
"""

import asyncio
import sys
from contextlib import closing

import psutil
import pytest

from rumpus_bus import keys
from rumpus_bus.keys import LaneId
from tests.faults import errands, mutants, postcards
from tests.faults.bot import Bot
from tests.faults.checker import Checker
from tests.faults.customer import Customer
from tests.faults.history import History
from tests.faults.replay_checker import API_KEY, ReplayChecker
from tests.faults.replicas import wait_for_takeover
from tests.faults.slow_club import SlowClub
from tests.support.waiting import eventually

# A deal shuffles the players, and two deals to this many all but never agree.
PLAYERS = 10


class Party:
    """One room of Word Impostor, and all that its players saw."""

    async def open(self, stack, cleanup):
        self._history = cleanup.enter_context(closing(History(stack.processes.folder / "history.jsonl")))
        self._bots = [Bot(self._history, lambda: stack.ws_url, patient=True) for _ in range(PLAYERS)]
        for bot in self._bots:
            cleanup.push_async_callback(bot.close)
        self._master = self._bots[0]
        self._gid = (await self._master.insist("newgame", game="impostor"))["gid"]
        # A broken engine answers before there is a room to join.
        await eventually(lambda: self._gid.encode() in stored_rooms(stack), "the room to be stored")
        await self._everyone_joins()
        await self._ask("setplaying", playing=True)
        await self.deal("first")
        assert not await self.broken_guarantees()
        return self

    async def deal(self, name):
        await self._ask("newround", words={"secret": f"tea {name}", "impostor": f"coffee {name}"})

    async def broken_guarantees(self):
        await self._everyone_joins()
        return {violation.guarantee for violation in Checker(self._history).violations}

    async def _ask(self, kind, **data):
        if self._master.follower is None:
            await self._master.insist("join", gid=self._gid)
        assert (await self._master.insist(kind, gid=self._gid, **data))["result"]

    async def _everyone_joins(self):
        for bot in self._bots:
            assert (await bot.insist("join", gid=self._gid))["result"]


def start(make_stack, engine, game="impostor", **settings):
    """A stack with one lane, and the worker that owns it."""
    stack = make_stack(matchmakers=0, workers=[], partitions=1, rate_limit=0, **settings)
    command = [sys.executable, mutants.__file__, engine, "worker", game]
    worker = stack.processes.start(engine, command, env=stack.environment())
    wait_for_takeover(stack, game, by=worker)
    return stack, worker


def stored_rooms(stack, game="impostor"):
    with stack.redis.client() as redis:
        return redis.hgetall(LaneId(game, 0).items)


def is_stored(stack, text, game="impostor"):
    return any(text.encode() in room for room in stored_rooms(stack, game).values())


def fence(stack, game):
    with stack.redis.client() as redis:
        return redis.hget(LaneId(game, 0).progress, "fence")


async def deal_until_frozen(party, worker):
    """Returns the deal, which the worker has made and has not stored."""
    dealing = asyncio.create_task(party.deal(mutants.TRIGGER))
    await eventually(lambda: psutil.Process(worker.pid).status() == psutil.STATUS_STOPPED, "it to freeze")
    return dealing


def assert_caught_only_if_broken(engine, broken_guarantees):
    if engine == "sound":
        assert not broken_guarantees
    else:
        assert "lost" in broken_guarantees


@pytest.mark.parametrize("engine", ["sound", "no_fence"])
async def test_a_worker_wakes_with_a_commit_that_another_has_overtaken(make_stack, cleanup, engine):
    stack, sleeper = start(make_stack, engine)
    party = await Party().open(stack, cleanup)
    dealing = await deal_until_frozen(party, sleeper)
    successor = stack.add_worker("impostor", wait=False)
    await dealing
    await party.deal("last")
    # Or it would store its own, later state over the stale one.
    successor.kill()
    sleeper.thaw()
    assert_caught_only_if_broken(engine, await party.broken_guarantees())


@pytest.mark.parametrize("engine", ["sound", "publish_before_storing"])
async def test_a_worker_dies_just_before_it_stores_a_deal(make_stack, cleanup, engine):
    stack, worker = start(make_stack, engine)
    party = await Party().open(stack, cleanup)
    dealing = await deal_until_frozen(party, worker)
    worker.kill()
    stack.add_worker("impostor", wait=False)
    await dealing
    # A gateway passes over an update that it has had, so the deal must not share one with a later request.
    await eventually(lambda: is_stored(stack, mutants.TRIGGER), "the next worker to deal")
    assert_caught_only_if_broken(engine, await party.broken_guarantees())


@pytest.mark.parametrize("engine", ["sound", "publish_before_the_replicas_answer"])
async def test_the_primary_dies_with_a_deal_that_no_replica_has(make_stack, cleanup, engine):
    stack, _ = start(make_stack, engine, redis="moving-address", redis_replicas=1)
    party = await Party().open(stack, cleanup)
    redis, primary = stack.redis, stack.redis.primary
    await asyncio.to_thread(redis.wait_settled)
    redis.cut_off_replicas_at_a_change()
    dealing = asyncio.create_task(party.deal("unreplicated"))
    await eventually(lambda: is_stored(stack, "unreplicated"), "the primary to store the deal")
    if engine != "sound":
        await dealing
    primary.process.kill()
    redis.promote()
    redis.network.cut(None)
    await dealing
    assert_caught_only_if_broken(engine, await party.broken_guarantees())


@pytest.mark.parametrize("engine", ["sound", "start_jobs_before_storing"])
async def test_the_primary_dies_with_a_job_that_no_replica_has(make_stack, cleanup, engine):
    settings = {"redis": "moving-address", "redis_replicas": 1, "game_files": errands.__file__}
    stack, _ = start(make_stack, engine, "errands", **settings)
    customer = await Customer().open(stack, cleanup)
    # Once there is a process for it, a job starts at once.
    await customer.order("first")
    await customer.answers(1)
    redis, primary = stack.redis, stack.redis.primary
    await asyncio.to_thread(redis.wait_settled)
    redis.cut_off_replicas_at_a_change()
    ordering = asyncio.create_task(customer.order("unreplicated"))
    await eventually(lambda: is_stored(stack, "unreplicated", "errands"), "the primary to store the job")
    if engine == "sound":
        stored_with = fence(stack, "errands")
        await eventually(lambda: fence(stack, "errands") != stored_with, "the worker to give up waiting")
        assert not customer.runs("unreplicated")
    else:
        await customer.wait_for_runs(2)
    primary.process.kill()
    redis.promote()
    redis.network.cut(None)
    await ordering
    await customer.answers(2)
    assert await customer.broken_guarantees() == (set() if engine == "sound" else {"unstored"})


async def test_a_room_hears_of_a_job_again(make_stack, cleanup):
    """test_jobs.py takes the sound engine through this."""
    stack, _ = start(make_stack, "keep_a_job_that_has_answered", "errands", game_files=errands.__file__)
    customer = await Customer().open(stack, cleanup)
    await customer.order("job")
    await customer.answers(2)
    assert await customer.broken_guarantees() == {"twice"}


def start_a_club(make_stack, cleanup, engine, **settings):
    """test_schedule.py takes the sound engine through all that a club does."""
    stack, _ = start(make_stack, engine, "postcards", game_files=postcards.__file__, **settings)
    history = cleanup.enter_context(closing(History(stack.processes.folder / "history.jsonl")))
    club = SlowClub(history, lambda: stack.ws_url)
    cleanup.push_async_callback(club.go_offline)
    return stack, club, club.new_bot(), club.new_bot()


async def wait_for_list(club, bot, room, listed):
    async def is_as_wanted():
        return listed == any(each["gid"] == room.gid for each in await club.rooms_of(bot))

    await eventually(is_as_wanted, "the list to change")


async def broken_by(club):
    return {violation.guarantee for violation in await club.differences()}


async def test_a_round_begins_while_no_matchmaker_keeps_the_lists(make_stack, cleanup):
    stack, club, ann, bob = start_a_club(make_stack, cleanup, "drop_the_changes_behind_a_letter")
    await club.sit_down(bob, await club.start(ann))
    await asyncio.to_thread(stack.add_matchmaker)
    with stack.redis.client() as redis:
        progress = LaneId("postcards", 0).progress
        await eventually(lambda: not [*redis.hscan_iter(progress, "posted:*")], "the letter's receipt")
    await wait_for_list(club, bob, await club.start(bob), listed=True)
    assert await broken_by(club) == {"list"}


async def test_a_timer_comes_due_in_a_room_that_sleeps(make_stack, cleanup):
    stack, club, ann, bob = start_a_club(make_stack, cleanup, "sleep_without_an_alarm", time_scale=0.5)
    await asyncio.to_thread(stack.add_matchmaker)
    asleep, awake = await club.start(ann), await club.start(ann)
    for room in (asleep, awake):
        await club.sit_down(bob, room)
    await wait_for_list(club, bob, awake, listed=True)
    for room in (asleep, awake):
        await club.post(ann, room, timed=True)
    # Both players are still in the second room, whose timer is the later one.
    await wait_for_list(club, bob, awake, listed=False)
    assert await broken_by(club) == {"timer"}


async def test_the_last_seat_at_an_open_table_is_taken(make_stack, cleanup):
    stack, club, ann, bob = start_a_club(make_stack, cleanup, "keep_a_table_that_has_gone")
    await asyncio.to_thread(stack.add_matchmaker)
    await club.sit_down(bob, await club.start(ann, listed=True))
    witness = await club.start(ann, listed=True)

    async def has_caught_up():
        is_shown = any(table["gid"] == witness.gid for table in await club.open_tables(bob))
        return is_shown and "list" not in await broken_by(club)

    await eventually(has_caught_up, "the lobby and the lists to show the next room")
    assert await broken_by(club) == {"tables"}


async def test_a_recording_lacks_a_step_and_another_has_one_twice(make_stack, cleanup):
    stack, _ = start(make_stack, "drop_an_append_and_double_another", "tictactoe", api_key=API_KEY)
    stack.add_scorekeeper(wait=False)
    history = cleanup.enter_context(closing(History(stack.processes.folder / "history.jsonl")))
    bots = [Bot(history, lambda: stack.ws_url, patient=True) for _ in range(2)]
    gid = (await bots[0].insist("newgame", game="tictactoe"))["gid"]
    for bot in bots:
        cleanup.push_async_callback(bot.close)
        await bot.insist("join", gid=gid)
    for first in (0, 1, 0):
        for cell in range(7):
            assert (await bots[(first + cell) % 2].insist("move", gid=gid, cell=cell))["result"]
        for bot in bots:
            assert (await bot.insist("restart", gid=gid))["result"]
    with stack.redis.client() as redis:
        await eventually(lambda: not redis.xlen(keys.results(0)), "the scorekeeper to take the results")
    checker = await asyncio.to_thread(ReplayChecker, history, stack.url)
    assert checker.tally["rounds replayed"] == 3
    rounds = sorted(violation.evidence.split(" of ")[0] for violation in checker.violations)
    # Both players show the gap. The repeat shows in the spectator's replay too, although nobody watched.
    assert rounds == ["round 2"] * 2 + ["round 3"] * 3, checker.violations
