"""Servers that run side by side, and take turns under load.

A shared machine can halve its speed from one ten seconds to the next.
Short turns give every server the same mix.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from benchmarks.load.crowd import Crowd
from benchmarks.servers import Server
from benchmarks.usage import Meter, ProcessTree

WARM_UP_SECONDS = 3  # Node's compiler needs about this long
TURN_SECONDS = 1

Contestants = dict[str, tuple[Crowd, ProcessTree]]


@asynccontextmanager
async def side_by_side(entries: dict[str, tuple[Server, int]]) -> AsyncIterator[Contestants]:
    """Start each server, seat its number of games, and warm it up."""
    async with AsyncExitStack() as running:
        # Starting one can mean installing it, and players who were already seated would miss their pings.
        started = {name: running.enter_context(server.running()) for name, (server, _) in entries.items()}
        contestants: Contestants = {}
        for name, (server, games) in entries.items():
            port, tree = started[name]
            crowd = await running.enter_async_context(Crowd(server.seat_class, port))
            await crowd.grow_to(games)
            await crowd.warm_up(WARM_UP_SECONDS)
            contestants[name] = crowd, tree
        yield contestants


async def take_turns(
    contestants: Contestants, turns: int, play: Callable[[Crowd, float], Awaitable[list[float]]]
) -> dict[str, dict[str, float]]:
    """Return each server's figures over all its turns. `play` is given a crowd and a turn's seconds."""
    meters = {name: Meter(tree) for name, (_, tree) in contestants.items()}
    for _ in range(turns):
        for name, (crowd, _) in contestants.items():
            await meters[name].add(play(crowd, TURN_SECONDS))
    return {name: meter.figures() for name, meter in meters.items()}
