"""The counts, and who is searching: read once a second, and sent as the same bytes to all."""

import asyncio
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from rumpus import frames
from rumpus.messages import Push
from rumpus.messages.pushes import Seekers, Stats
from rumpus.records import pack
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.stored import counts
from rumpus_bus.stored.counts import Figures
from rumpus_gateway.transport.session import Session
from rumpus_gateway.transport.websocket import framed

_SHARED_MS = 500
_MANY_SOCKETS = 1000
_SECONDS_BETWEEN_STATS_FOR_MANY = 5
_SOCKETS_AT_A_TIME = 250


class LobbyFeed:
    def __init__(self, bus: Bus, logged_in: Collection[Session]) -> None:
        self.watchers: dict[Session, Seekers] = {}
        """Those who watch the lobby, and the list that each was last sent."""
        self._bus = bus
        self._logged_in = logged_in
        self._partitions: dict[int, dict[str, Figures]] = {}
        self._stats = Stats(users=0, games=0)
        self._stats_sent_at = 0.0

    def welcome(self) -> Stats:
        # The counts are a second or so old, but there is surely one user.
        return Stats(users=max(1, self._stats.users), games=self._stats.games)

    async def watch(self, session: Session) -> Seekers:
        """Add a watcher of the lobby. Returns the seekers as they are now, for the caller to send."""
        seekers = _seekers(await counts.read_partition(self._bus, keys.SEEK_POOL.partition))
        if not session.closed:
            self.watchers[session] = seekers
        return seekers

    async def run(self) -> None:
        while True:
            await asyncio.sleep(1)
            # A watcher who arrives during the read has a later list.
            watching = list(self.watchers)
            if watching:
                with suppress(BusError):
                    await self._send_seekers(watching)
            await self._send_stats(Stats(**await self._totals()))

    async def _totals(self) -> Figures:
        """The counts of users and games.

        A gateway that finds none in Redis adds them up, and leaves them there.
        """
        bus = self._bus
        key = keys.TOTALS
        with suppress(BusError):
            if shared := await bus.call(key, "GET", key):
                return counts.Counts.unpack(shared).figures
        self._partitions |= await counts.read_all(bus)
        partitions = self._partitions.values()
        totals = {"users": counts.total(partitions, "users"), "games": counts.total(partitions, "playing")}
        with suppress(BusError):
            await bus.call(
                key, "EVALSHA", scripts.SHARE, 1, key, pack(counts.Counts(figures=totals)), _SHARED_MS
            )
        return totals

    async def _send_seekers(self, watching: list[Session]) -> None:
        seekers = _seekers(await counts.read_partition(self._bus, keys.SEEK_POOL.partition))
        # Most watchers hold the same object, so each list is compared once.
        shown = {id(each): each for each in self.watchers.values()}
        outdated = {key for key, each in shown.items() if each != seekers}
        watching = [session for session in watching if session in self.watchers]
        behind = [session for session in watching if id(self.watchers[session]) in outdated]
        self.watchers.update(dict.fromkeys(watching, seekers))
        await _broadcast(seekers, behind)

    async def _send_stats(self, stats: Stats) -> None:
        many = len(self._logged_in) > _MANY_SOCKETS
        too_soon = many and time.monotonic() - self._stats_sent_at < _SECONDS_BETWEEN_STATS_FOR_MANY
        if stats != self._stats and not too_soon:
            self._stats = stats
            self._stats_sent_at = time.monotonic()
            await _broadcast(stats, list(self._logged_in))


def _seekers(services: dict[str, Figures]) -> Seekers:
    return Seekers.model_validate(services.get(keys.SEEKS, {"seekers": [], "total": 0}))


async def _broadcast(push: Push, sessions: Iterable[Session]) -> None:
    frame = frames.push(push)
    encoded = {False: framed(frame, binary=False), True: framed(frames.as_binary(frame), binary=True)}
    for count, session in enumerate(sessions, 1):
        session.socket.write(encoded[session.binary])
        if count % _SOCKETS_AT_A_TIME == 0:
            await asyncio.sleep(0)
