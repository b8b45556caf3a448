"""Answering the gateways and the operator."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import msgspec
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from rumpus.records import NewerFormat, decoder_of, pack
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.messages.questions import (
    Answered,
    Asked,
    BoardPage,
    Forget,
    PlayerHistory,
    PlayerRecord,
    ResultsAfter,
)
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.listener import Listener
from rumpus_bus.stored import bans
from rumpus_bus.stored.results import rating_field
from rumpus_scorekeeper import erasing, reading
from rumpus_scorekeeper.failure_log import FailureLog

MOST_WAITING = 200
AT_A_TIME = 3
"""So that reading leaves a thread, and a connection, for recording."""

Readable = PlayerRecord | PlayerHistory | BoardPage | ResultsAfter


class Answering:
    """Every replica hears each question. Its id names a partition, whose holder answers."""

    def __init__(self, bus: Bus, engine: Engine, failures: FailureLog, holds: Callable[[int], bool]) -> None:
        self._bus = bus
        self._engine = engine
        self._failures = failures
        self._holds = holds
        self._banned: list[str] = []
        self._questions: asyncio.Queue[Asked] = asyncio.Queue(MOST_WAITING)
        self.listener = Listener(bus, keys.QUESTIONS, self._hear)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._follow_bans())
            for _ in range(AT_A_TIME):
                group.create_task(self._keep_answering())
            while True:
                await self.listener.check()
                await asyncio.sleep(1)

    def _hear(self, message: bytes) -> None:
        with suppress(NewerFormat, asyncio.QueueFull):
            asked = Asked.unpack(message)
            if self._holds(asked.id % self._bus.partitions):
                self._questions.put_nowait(asked)

    async def _follow_bans(self) -> None:
        async for latest in bans.follow(self._bus):
            self._banned = [bans.target_of(ban) for ban in latest.stored if ban.startswith("player:")]

    async def _keep_answering(self) -> None:
        while True:
            asked, answer = await self._questions.get(), None
            try:
                question = decoder_of(Readable | Forget)(asked.question)
                if isinstance(question, Forget):
                    answer = await self._forget(question.uid)
                else:
                    answer = await asyncio.to_thread(self._read, question)
            except (SQLAlchemyError, BusError, msgspec.ValidationError) as error:
                self._failures.note(error)
            with suppress(BusError):
                await self._bus.call(
                    asked.channel, "SPUBLISH", asked.channel, pack(Answered(id=asked.id, json=answer))
                )

    def _read(self, question: Readable) -> bytes:
        with self._engine.connect() as connection:
            match question:
                case PlayerRecord(uid):
                    found = reading.player(connection, uid)
                case PlayerHistory(uid):
                    found = reading.history(connection, uid, self._banned)
                case ResultsAfter(number, limit):
                    found = reading.results_after(connection, number, limit)
                case BoardPage():
                    found = reading.board_page(connection, question, self._banned)
        return msgspec.json.encode(found)

    async def _forget(self, uid: str) -> bytes:
        key = keys.ratings(keys.partition_of(uid, self._bus.partitions))
        for game in await asyncio.to_thread(erasing.forget, self._engine, uid):
            await self._bus.call(key, "HDEL", key, rating_field(game, uid))
        return b"true"
