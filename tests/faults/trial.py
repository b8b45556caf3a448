"""A crowd plays while faults are inflicted, and then all that it saw is checked."""

import asyncio
import gc
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

from tests.faults import aftermath, errands, postcards, rogues
from tests.faults.checker import CLOCK_SECONDS, Checker, Violation
from tests.faults.crowd import Crowd
from tests.faults.harms import Harms
from tests.faults.history import History
from tests.faults.job_checker import JobChecker
from tests.faults.job_runs import runs_in
from tests.faults.replay_checker import API_KEY, ReplayChecker
from tests.faults.replicas import codes_of, dropped_recordings
from tests.faults.scoresheet import Scoresheet
from tests.faults.slow_club import SlowClub
from tests.faults.slow_crowd import SlowCrowd
from tests.support.waiting import PATIENCE

GAMES = ["tictactoe", "minesweeper", "impostor", "errands", "postcards"]
GAME_FILES = json.dumps([errands.__file__, postcards.__file__])
# Shorter than the longer faults, so that a clock which ran through one would run out.
SETTINGS = {"rate_limit": 0, "game_files": GAME_FILES, "api_key": API_KEY} | dict.fromkeys(
    ["move_seconds", "grace_seconds", "idle_seconds", "master_timeout_seconds"], CLOCK_SECONDS
)
SECONDS_BETWEEN_FAULTS = 1.2
# Even the shortest run ends a round in each of more rooms than this.
FEWEST_REPLAYS = 5


class Trial:
    """Use it with `async with`: the crowd plays inside. The stack needs a scorekeeper."""

    def __init__(self, stack, seed, rooms_of_each_kind=2):
        self.history = History(stack.processes.folder / "history.jsonl")
        # It is apart, since only the replays are compared with it.
        self._spectators_history = History(stack.processes.folder / "spectators.jsonl")
        self.harms = Harms(stack, self.history)
        self.misdeeds = rogues.Misdeeds()
        self._stack = stack
        self._chance = random.Random(seed)
        self.crowd = Crowd(self.history, self._spectators_history, self._choose_url, self._chance)
        self.club = SlowClub(self.history, self._choose_url)
        self._slow_crowd = SlowCrowd(self.club, self._chance)
        self._rooms_of_each_kind = rooms_of_each_kind

    async def __aenter__(self):
        # On busy cores, collecting a whole test run's objects can stop the bots for longer than a hold.
        gc.collect()
        gc.freeze()
        # Each fault under way holds a thread.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
        live_games = [game for game in self._stack.workers if game != "postcards"]
        pairs = self._rooms_of_each_kind + 1 if "postcards" in self._stack.workers else 0
        self._playing = asyncio.create_task(self.crowd.play(live_games, self._rooms_of_each_kind))
        self._playing_slowly = asyncio.create_task(self._slow_crowd.play(pairs))
        self._rogues = asyncio.create_task(rogues.play(self._stack, self._chance, self.misdeeds))
        self._noting_stalls = asyncio.create_task(self.history.note_stalls())
        return self

    async def __aexit__(self, *failure):
        tasks = [self._playing, self._playing_slowly, self._rogues, self._noting_stalls]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await self._disconnect()
        await self.club.go_offline()
        self.history.close()
        self._spectators_history.close()
        gc.unfreeze()

    async def inflict(self, faults):
        async with asyncio.TaskGroup() as group:
            for fault in faults:
                await asyncio.sleep(SECONDS_BETWEEN_FAULTS)
                group.create_task(self.harms.inflict(fault))

    async def conclude(self):
        """Send the crowds home. The `Checker` returned has every violation, and not only its own."""
        stack, bots = self._stack, self.crowd.bots
        self.crowd.stopping = self.misdeeds.enough = True
        self._slow_crowd.stop()
        await asyncio.gather(asyncio.wait_for(self._playing, PATIENCE), self._conclude_slow_rooms())

        async def wrong_counts():
            await asyncio.gather(*(bot.insist("ping") for bot in bots if not bot.connected))
            told = {bot.users_and_games for bot in bots}
            wrongly_told = (
                [] if told == {(len(bots), 0)} else [f"the stats of {len(bots)} players were {told}"]
            )
            return wrongly_told + await asyncio.to_thread(aftermath.wrong_counts, stack, len(bots))

        problems = await _lasting(wrong_counts)
        await self._disconnect()
        problems += await _lasting(partial(asyncio.to_thread, aftermath.wrong_counts, stack, 0))
        problems += await _lasting(partial(asyncio.to_thread, aftermath.leaks, stack))
        problems += await _lasting(partial(asyncio.to_thread, aftermath.orphans, stack))
        self.scoresheet = Scoresheet(self.history)
        problems += await _lasting(
            partial(asyncio.to_thread, self.scoresheet.differences, stack.gateways[0].port)
        )
        replays = await asyncio.to_thread(self._check_replays)
        problems += self.harms.problems + aftermath.ended_or_failed(stack)
        if self._rogues.done():
            self._rogues.result()
        checker = Checker(self.history, complete=True)
        jobs = JobChecker(self.history, runs_in(stack))
        checker.tally += jobs.tally + replays.tally + self.club.tally
        checker.violations += jobs.violations + replays.violations + self.club.violations
        checker.violations += [Violation("aftermath", problem) for problem in problems]
        return checker

    def _check_replays(self):
        stack, faults = self._stack, self.harms.inflicted
        was_full = any(fault.harm == "fill_memory" for fault, _ in faults)
        records = chain(self.history, self._spectators_history)
        dropped = dropped_recordings(stack) if was_full else 0
        replays = ReplayChecker(records, stack.url, faults, dropped, self.history.began)
        compared, fewest = replays.tally["rounds replayed"], max(FEWEST_REPLAYS, len(faults) // 2)
        if compared < fewest:
            replays.violations.append(
                Violation("replay", f"only {compared} rounds were compared, not {fewest}")
            )
        return replays

    async def _conclude_slow_rooms(self):
        stack, club = self._stack, self.club
        await asyncio.wait_for(self._playing_slowly, PATIENCE)
        if not club.bots:
            return
        async with asyncio.timeout(3 * PATIENCE):
            club.violations += await _lasting(club.differences)
            awake = await _lasting(partial(asyncio.to_thread, aftermath.awake, stack, "postcards"))
            club.violations += [Violation("aftermath", problem) for problem in awake]
            await self._slow_crowd.clear_up(await asyncio.to_thread(codes_of, stack, "postcards"))

    def _choose_url(self):
        return self._chance.choice(self.harms.healthy_gateways()).ws_url

    async def _disconnect(self):
        await asyncio.gather(*(bot.close() for bot in self.crowd.bots))


async def _lasting(find_problems):
    """The problems that time does not mend."""
    give_up = time.monotonic() + PATIENCE / 2
    while (problems := await find_problems()) and time.monotonic() < give_up:  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    return problems
