"""Moving results from Redis into the database. One is deleted there only after its commit here."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import msgspec
import structlog
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from rumpus.records import NewerFormat
from rumpus.room.results import Result
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.pipe import Argument
from rumpus_bus.redis_client.writer import Writer
from rumpus_bus.stored.results import rating_field
from rumpus_scorekeeper import recording
from rumpus_scorekeeper.failure_log import FailureLog
from rumpus_scorekeeper.ratings import Record

BATCH = 2000
PAUSE_SECONDS = 0.5
"""It pauses while there is less than a batch, to spare the database a transaction for each result."""
_MOST_ARGUMENTS = 1000

log = structlog.get_logger()


class Intake:
    def __init__(self, bus: Bus, engine: Engine, failures: FailureLog, with_webhook: bool) -> None:
        self.partitions: list[int] = []
        self._bus = bus
        self._engine = engine
        self._failures = failures
        self._with_webhook = with_webhook
        self._writer = Writer(bus.writer.replicas, bus.node, bus.open_pipe)

    async def run(self) -> None:
        with closing(self._writer):
            while True:
                more = False
                try:
                    more = await self._move_a_batch()
                except (BusError, SQLAlchemyError, NewerFormat) as error:
                    self._failures.note(error)
                await asyncio.sleep(0 if more else PAUSE_SECONDS)

    async def _move_a_batch(self) -> bool:
        """Returns whether more may be waiting."""
        streams = list(map(keys.results, self.partitions))
        share = math.ceil(BATCH / max(1, len(streams)))
        # In a cluster, one dead shard leaves the others' results to move.
        replies = await asyncio.gather(
            *(self._take(stream, share) for stream in streams), return_exceptions=True
        )
        taken = {
            stream: reply
            for stream, reply in zip(streams, replies, strict=True)
            if reply and isinstance(reply, list)
        }
        if not taken:
            return False
        results = []
        for entries in taken.values():
            for _, (_, packed) in entries:
                if result := _read(packed):
                    results.append(result)
        settled = await asyncio.to_thread(recording.record, self._engine, results, self._with_webhook)
        await self._copy_ratings(settled)
        self._failures.note(None)
        await asyncio.gather(
            *(
                self._bus.call(stream, "XDEL", stream, *(entry[0] for entry in entries))
                for stream, entries in taken.items()
            )
        )
        return any(len(entries) == share for entries in taken.values())

    async def _take(self, stream: str, count: int) -> Any:
        """Read results only once Redis's replicas hold them.

        If a fail-over took a result's commit back, its round would end again, with another id.
        """
        if not await self._bus.call(stream, "XLEN", stream):
            return []
        return await self._writer.write(stream, "EVALSHA", scripts.TAKE, 2, stream, f"{stream}:probe", count)

    async def _copy_ratings(self, records: Sequence[Record]) -> None:
        by_key: defaultdict[str, list[Argument]] = defaultdict(list)
        for each in records:
            key = keys.ratings(keys.partition_of(each.uid, self._bus.partitions))
            by_key[key] += rating_field(each.game, each.uid), each.rating
        await asyncio.gather(
            *(
                self._bus.call(key, "EVALSHA", scripts.RATE, 1, key, *fields[start : start + _MOST_ARGUMENTS])
                for key, fields in by_key.items()
                for start in range(0, len(fields), _MOST_ARGUMENTS)
            )
        )


def _read(packed: bytes) -> Result | None:
    try:
        return Result.unpack(packed)
    except msgspec.DecodeError as error:
        log.error("dropping a result that cannot be read", problem=str(error))
        return None
