"""A scorekeeper from start to finish. Leases share the work out, and the database keeps it exact."""

import asyncio
import time
from contextlib import suppress

import structlog
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from rumpus_bus import keys
from rumpus_bus.engine.lease import Lease
from rumpus_bus.errors import BusError, StartupError
from rumpus_bus.redis_client.bus import Bus, connect
from rumpus_bus.redis_client.startup_wait import StartupWait
from rumpus_bus.setting_types import webhook_key
from rumpus_bus.settings import Settings
from rumpus_scorekeeper import database, erasing
from rumpus_scorekeeper.answering import Answering
from rumpus_scorekeeper.failure_log import FailureLog, describe
from rumpus_scorekeeper.intake import Intake

PRUNE_SECONDS = 3600
_STREAMS_CHECKED_SECONDS = 10

log = structlog.get_logger()


async def serve(settings: Settings, stop: asyncio.Event) -> None:
    structlog.contextvars.bind_contextvars(process="scorekeeper")
    if settings.database_url is None:
        raise StartupError(
            "set RUMPUS_DATABASE_URL, to sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME"
        )
    if settings.webhook_url and not settings.webhook_secret:
        raise StartupError("RUMPUS_WEBHOOK_URL needs RUMPUS_WEBHOOK_SECRET, which signs what is posted")
    engine = database.open_engine(settings.database_url.get_secret_value())
    failures = FailureLog()
    await _migrate(engine, StartupWait(settings.startup_seconds, stop))
    async with connect(settings, stop) as bus, asyncio.TaskGroup() as group:
        intake = Intake(bus, engine, failures, with_webhook=bool(settings.webhook_url))
        answering = Answering(bus, engine, failures, lambda partition: partition in intake.partitions)
        await _make_streams(bus)
        loops = intake.run(), answering.run(), _keep_streams(bus), _prune(engine, settings, failures)
        tasks = [group.create_task(loop) for loop in loops]
        if settings.webhook_url and settings.webhook_secret:
            from rumpus_scorekeeper.webhook import Webhook

            webhook = Webhook(
                bus, engine, failures, settings.webhook_url, webhook_key(settings.webhook_secret)
            )
            tasks.append(group.create_task(webhook.run()))
        with suppress(BusError):
            await answering.subscriber.wait_for(keys.SCOREKEEPER_CHANNEL)
        await _hold_leases(bus, intake, stop)
        for task in tasks:
            task.cancel()
    engine.dispose()


async def _migrate(engine: Engine, waiting: StartupWait) -> None:
    while True:
        try:
            return await asyncio.to_thread(database.migrate, engine)
        except SQLAlchemyError as error:
            await waiting.pause_or_fail(f"cannot open the database: {describe(error)}")


async def _hold_leases(bus: Bus, intake: Intake, stop: asyncio.Event) -> None:
    with Lease(bus, keys.SCOREKEEPER, bus.partitions) as lease:
        while not stop.is_set():
            with suppress(BusError):
                held = (await lease.renew(staying=True)).partitions
                if held != intake.partitions:
                    log.info("serving", service=keys.SCOREKEEPER, partitions=len(held), of=bus.partitions)
                intake.partitions = held
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), bus.timing.lease_renewal)
        with suppress(BusError):
            await lease.renew(staying=False)


async def _make_streams(bus: Bus) -> None:
    """Make each partition's stream of results, since workers add only to one that exists.

    Making a consumer group is the only way to make an empty stream.
    """
    for stream in map(keys.results, range(bus.partitions)):
        with suppress(BusError):
            await bus.call(stream, "XGROUP", "CREATE", stream, "unused", "$", "MKSTREAM")


async def _keep_streams(bus: Bus) -> None:
    while True:
        await asyncio.sleep(_STREAMS_CHECKED_SECONDS)
        await _make_streams(bus)


async def _prune(engine: Engine, settings: Settings, failures: FailureLog) -> None:
    while True:
        more = False
        try:
            more = await asyncio.to_thread(
                erasing.prune, engine, time.time() - settings.history_days * 86_400
            )
        except SQLAlchemyError as error:
            failures.note(error)
        await asyncio.sleep(0.1 if more else PRUNE_SECONDS)
