"""A worker: one game's rooms on the partition engine."""

import asyncio
from functools import partial

import structlog

from rumpus.catalog import installed_games
from rumpus.game import RoomSettings
from rumpus.room.snapshot import Snapshot
from rumpus_bus.engine import run_replica
from rumpus_bus.engine.watch import WATCH
from rumpus_bus.errors import StartupError
from rumpus_bus.reach.bus import connect
from rumpus_bus.settings import Settings
from rumpus_worker.rooms import Rooms


async def serve(settings: Settings, stop: asyncio.Event, game_name: str) -> None:
    structlog.contextvars.bind_contextvars(process=f"worker {game_name}")
    games = installed_games(settings.game_files)
    if game_name not in games:
        raise StartupError(f"no game is named {game_name!r}; these are installed: {', '.join(sorted(games))}")
    room_settings = RoomSettings(
        grace_seconds=settings.grace_seconds,
        idle_seconds=settings.idle_seconds,
        move_seconds=settings.move_seconds,
        master_timeout_seconds=settings.master_timeout_seconds,
        chat=settings.chat,
    )
    rules = games[game_name]
    async with connect(settings) as bus:
        rooms = partial(
            Rooms, rules, room_settings, unreadable_seconds=settings.unreadable_seconds, lane_of=bus.lane
        )
        WATCH.start(settings.rule_seconds)
        try:
            await run_replica(
                bus, game_name, bus.partitions, rooms, stop, (rules.spec.version, Snapshot.NEWEST)
            )
        finally:
            WATCH.stop()
