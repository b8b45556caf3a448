"""Asking the scorekeeper, which alone opens the database."""

import asyncio
from contextlib import suppress

from rumpus.messages import Refused
from rumpus_bus.errors import BusError
from rumpus_bus.messages.letters import Question
from rumpus_bus.messages.questions import Forget
from rumpus_bus.operations.mailer import Mailer
from rumpus_bus.stored import players

ANSWER_SECONDS = 2
FORGETTING_SECONDS = 30


async def ask(mailer: Mailer, question: Question, seconds: float = ANSWER_SECONDS) -> bytes:
    """Returns the answer as JSON. Raises `Refused` if there is none."""
    # The envelope's id chooses the replica, so a second try may go to another.
    for _ in range(2):
        with suppress(BusError, TimeoutError):
            async with asyncio.timeout(seconds):
                receipt = await mailer.ask_scorekeeper(question)
            if receipt and receipt.accepted:
                return receipt.answer
    raise Refused("unavailable", "Records are not available just now: no scorekeeper can reach its database.")


async def forget(mailer: Mailer, uid: str) -> None:
    await players.forget_name(mailer.bus, uid)
    await ask(mailer, Forget(uid), FORGETTING_SECONDS)
