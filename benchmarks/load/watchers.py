"""Spectators who keep every pair of a gateway and a partition in use, and do nothing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from benchmarks.load.crowd import LoadFailed
from benchmarks.load.match import Match, Tally
from benchmarks.load.rumpus_seat import RumpusSeat
from rumpus_bus.keys import partition_of

ROOMS, WATCHERS_A_ROOM = 256, 32


@asynccontextmanager
async def watching(seat_class: type[RumpusSeat], port: int) -> AsyncIterator[None]:
    """This covers up to as many partitions as rooms, and as many gateways as a room has watchers."""
    match = Match(Tally())
    seats = []
    rooms: dict[int, str] = {}
    try:
        host = seat_class(match)
        seats.append(host)
        await host.log_in(port)
        while len(rooms) < ROOMS:
            gid = await host.new_room()
            rooms.setdefault(partition_of(gid, ROOMS), gid)
        for gid in rooms.values():
            # Each takes the next gateway.
            watchers = [seat_class(match) for _ in range(WATCHERS_A_ROOM)]
            seats += watchers
            await asyncio.gather(*(each.log_in(port) for each in watchers))
            await asyncio.gather(*(each.join(gid, watch=True) for each in watchers))
        yield
        if match.tally.faults:
            raise LoadFailed(match.tally.faults[0])
    finally:
        for seat in seats:
            seat.socket.disconnect(graceful=False)
