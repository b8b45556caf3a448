"""Asking the scorekeeper, which alone opens the database."""

import asyncio
import secrets
from contextlib import suppress

from msgspec import Raw

from rumpus.messages import Refused
from rumpus.records import pack
from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.messages.questions import Answered, Asked, Forget, Question
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.listener import Listener
from rumpus_bus.stored import players

ANSWER_SECONDS = 2
FORGETTING_SECONDS = 30


class Records:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._listener = Listener(bus, f"{keys.QUESTIONS}:{secrets.token_hex(8)}", self._on_answer)
        self._waiting: dict[int, asyncio.Future[bytes | None]] = {}

    async def ask(self, question: Question, patience: float = ANSWER_SECONDS) -> bytes:
        """The answer as JSON. Raises `Refused` if there is none."""
        # Its id chooses the replica, so a second try may reach another.
        for _ in range(2):
            with suppress(BusError, TimeoutError):
                async with asyncio.timeout(patience):
                    if answer := await self._try(question):
                        return answer
        raise Refused(
            "unavailable", "Records are not available just now: no scorekeeper can reach its database."
        )

    async def forget(self, uid: str) -> None:
        await players.forget_name(self._bus, uid)
        await self.ask(Forget(uid), FORGETTING_SECONDS)

    async def _try(self, question: Question) -> bytes | None:
        await self._listener.check()
        asked = Asked(id=secrets.randbits(48), channel=self._listener.channel, question=Raw(pack(question)))
        answer = self._waiting[asked.id] = asyncio.get_running_loop().create_future()
        try:
            listening = await self._bus.call(keys.QUESTIONS, "SPUBLISH", keys.QUESTIONS, pack(asked))
            return await answer if listening else None
        finally:
            del self._waiting[asked.id]

    def _on_answer(self, message: bytes) -> None:
        answered = Answered.unpack(message)
        if (answer := self._waiting.get(answered.id)) and not answer.done():
            answer.set_result(answered.json)
