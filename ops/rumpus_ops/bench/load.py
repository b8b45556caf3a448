"""One process's part of the load."""

import asyncio
import itertools
import time
from collections import deque
from typing import Self

from websockets.exceptions import WebSocketException

from rumpus.client import ConnectionLost, Refused
from rumpus_ops.bench.party import Party
from rumpus_ops.bench.plan import BenchError, Plan
from rumpus_ops.bench.schedule import keep_rate
from rumpus_ops.bench.tally import Tally

ARRIVING_AT_ONCE = 25
TIMEOUT_SECONDS = 30
LAST_MOVES_SECONDS = 3
PAUSE_AFTER_ERROR_SECONDS = 0.25
MOST_MOVES_DUE = 1000
LIMITS_HINT = "Start the server with RUMPUS_RATE_LIMIT=0 to lift its limits for a load test."


class Room:
    """A party, and when each of its unfinished moves was due."""

    def __init__(self, party: Party) -> None:
        self.party = party
        self.due_times: deque[float] = deque()
        self.has_work = asyncio.Event()


class Load:
    def __init__(self, plan: Plan, seed: int = 0) -> None:
        self._plan = plan
        self._seed = seed
        self._rooms: list[Room] = []
        self._tally = Tally()
        self._reconnections = 0
        self._flat_out = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(room.party.depart() for room in self._rooms))

    def take_tally(self) -> Tally:
        """Return what has happened since the last call."""
        tally, self._tally = self._tally, Tally()
        tally.reconnections = sum(room.party.reconnections for room in self._rooms) - self._reconnections
        self._reconnections += tally.reconnections
        return tally

    async def seat(self) -> None:
        try:
            async with asyncio.TaskGroup() as arrivals:
                for _ in range(ARRIVING_AT_ONCE):
                    arrivals.create_task(self._seat_rooms())
        except* Refused as refusals:
            refused = refusals.exceptions[0]
            assert isinstance(refused, Refused)
            hint = f" {LIMITS_HINT}" if refused.error == "rate_limited" else ""
            raise BenchError(f"the server refused a player: {refused.message}{hint}") from None
        except* (OSError, WebSocketException) as failures:
            cause = str(failures.exceptions[0]) or "no answer"
            raise BenchError(f"cannot seat players at {self._plan.url}: {cause}") from None

    async def play(self) -> None:
        async with asyncio.TaskGroup() as group:
            playing = [group.create_task(self._keep_playing(room)) for room in self._rooms]
            await self._set_the_pace()
            deadline = time.monotonic() + LAST_MOVES_SECONDS
            while self._has_moves_due() and time.monotonic() < deadline:  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            for task in playing:
                task.cancel()
        for room in self._rooms:
            while room.due_times:
                self._give_up(room)

    def _has_moves_due(self) -> bool:
        return any(room.due_times for room in self._rooms)

    async def _set_the_pace(self) -> None:
        if self._plan.rate:
            rooms = itertools.cycle(self._rooms)
            await keep_rate(
                self._plan.rate,
                self._plan.seconds,
                lambda due: self._schedule_move(next(rooms), due),
                self._seed,
            )
        else:
            self._flat_out = True
            for room in self._rooms:
                self._schedule_move(room, time.perf_counter())
            await asyncio.sleep(self._plan.seconds)
            self._flat_out = False

    async def _seat_rooms(self) -> None:
        while len(self._rooms) < self._plan.rooms:
            room = Room(self._plan.new_party())
            self._rooms.append(room)
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await room.party.arrive()
            self._tally.seated += self._plan.room_size

    def _schedule_move(self, room: Room, due: float) -> None:
        if len(room.due_times) == MOST_MOVES_DUE:
            self._give_up(room)
        room.due_times.append(due)
        room.has_work.set()

    def _give_up(self, room: Room) -> None:
        self._tally.unfinished += 1
        self._tally.latencies.append(time.perf_counter() - room.due_times.popleft())

    async def _keep_playing(self, room: Room) -> None:
        """A move that fails stays due, so an outage shows in the latency as well as in the errors."""
        in_doubt = False
        while True:
            try:
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    if in_doubt:
                        await room.party.recover()
                        in_doubt = False
                    await room.party.prepare()
                await self._next_due(room)
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await room.party.move()
            except (Refused, ConnectionLost, TimeoutError) as error:
                self._tally.errors[_kind_of(error)] += 1
                in_doubt = True
                await asyncio.sleep(PAUSE_AFTER_ERROR_SECONDS)
            else:
                self._tally.moves += 1
                self._tally.latencies.append(time.perf_counter() - room.due_times.popleft())
                if self._flat_out:
                    room.due_times.append(time.perf_counter())

    async def _next_due(self, room: Room) -> None:
        while not room.due_times:
            room.has_work.clear()
            await room.has_work.wait()


def _kind_of(error: Exception) -> str:
    if isinstance(error, Refused):
        return error.error
    return "connection_lost" if isinstance(error, ConnectionLost) else "timeout"
