"""Many matches on one server, played flat out or at a fixed rate."""

import asyncio
import gc
import itertools
import time
from typing import Self

from benchmarks.load.match import Match, Seat, Tally
from rumpus_ops.bench.schedule import keep_rate
from rumpus_ops.bench.tictactoe import DRAW

ARRIVING_AT_ONCE = 50
TIMEOUT_SECONDS = 60


class LoadFailed(Exception):
    """A request was refused, a socket was lost or a game stuck, so the run measured something else."""


class Crowd:
    """Each method returns once every game waits for its next move, so that no work is left uncounted."""

    def __init__(self, seat_class: type[Seat], port: int) -> None:
        self._seat_class = seat_class
        self._port = port
        self._tally = Tally()
        self._matches: list[Match] = []
        self._seats: list[Seat] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for seat in self._seats:
            seat.socket.disconnect(graceful=False)
        await asyncio.sleep(0)
        gc.unfreeze()

    async def grow_to(self, games: int) -> None:
        async def arrive() -> None:
            while len(self._matches) < games:
                match = Match(self._tally)
                self._matches.append(match)
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    seats = await self._seat_class.fill(match, self._port)
                self._seats += seats

        try:
            await asyncio.gather(*(arrive() for _ in range(ARRIVING_AT_ONCE)))
        except TimeoutError:
            raise LoadFailed(next(iter(self._tally.faults), "a player was never seated")) from None
        await self.settle()
        gc.freeze()  # a full collection in the driver would count as the server's latency

    async def play_flat_out(self, seconds: float) -> list[float]:
        """Returns each move's latency in seconds, as `play_at` does."""
        self._tally.flat_out = True
        for match in self._matches:
            match.schedule_move(time.perf_counter())
        await asyncio.sleep(seconds)
        self._tally.flat_out = False
        return await self.settle()

    async def play_at(self, rate: float, seconds: float) -> list[float]:
        matches = itertools.cycle(self._matches)
        await keep_rate(rate, seconds, lambda due: next(matches).schedule_move(due))
        return await self.settle()

    async def warm_up(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        await self.stagger()
        await self.play_flat_out(end - time.monotonic())

    async def stagger(self) -> None:
        """Spread the games evenly over the nine moves, so that a short run has its share of rematches."""
        for index, match in enumerate(self._matches):
            for _ in range((index - match.ply) % len(DRAW)):
                match.schedule_move(time.perf_counter())
        await self.settle()

    async def settle(self) -> list[float]:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self._tally.faults and not all(match.waiting for match in self._matches):
            if time.monotonic() > deadline:
                raise LoadFailed(f"{sum(not match.waiting for match in self._matches)} games are stuck")
            await asyncio.sleep(0.01)
        if self._tally.faults:
            raise LoadFailed(self._tally.faults[0])
        latencies, self._tally.latencies = self._tally.latencies, []
        return latencies
