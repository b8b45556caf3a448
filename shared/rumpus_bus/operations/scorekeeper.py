"""Asking the scorekeeper, which alone opens the database."""

import asyncio
from contextlib import suppress

from rumpus.messages.refusals import records_unavailable
from rumpus_bus.errors import BusError, NotApplied
from rumpus_bus.messages.letters import Question
from rumpus_bus.messages.questions import Forget
from rumpus_bus.operations.mailer import Mailer
from rumpus_bus.operations.unsettled import Unsettled, unsettled
from rumpus_bus.stored import players

ANSWER_SECONDS = 2
ORDER_SECONDS = 30


async def ask(mailer: Mailer, question: Question) -> bytes:
    """Returns the answer as JSON. Raises `Refused` if there is none."""
    # The envelope's id chooses the replica, so a second try may go to another.
    for _ in range(2):
        with suppress(BusError, TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                receipt = await mailer.ask_scorekeeper(question)
            if receipt and receipt.accepted:
                return receipt.answer
    raise records_unavailable()


async def order(mailer: Mailer, change: Question) -> bytes:
    """Like `ask`, for a question that changes something. It is `Refused` only if no scorekeeper heard it."""
    heard = False
    for _ in range(2):
        receipt = None
        try:
            async with asyncio.timeout(ORDER_SECONDS):
                receipt = await mailer.ask_scorekeeper(change)
        except NotApplied:
            pass
        except (BusError, TimeoutError):
            heard = True
        if receipt and receipt.accepted:
            return receipt.answer
        heard = heard or receipt is not None
    if heard:
        raise Unsettled("no scorekeeper has confirmed it")
    raise records_unavailable()


async def forget(mailer: Mailer, uid: str) -> bool:
    """Returns whether there was a record."""
    # The step that can be refused comes first.
    answer = await order(mailer, Forget(uid))
    with unsettled():
        await players.forget_name(mailer.bus, uid)
    return answer == b"true"
