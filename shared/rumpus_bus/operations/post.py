"""Letters to a lane, from something that is not one."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import closing

from msgspec import Raw

from rumpus.messages import Refused
from rumpus.records import pack
from rumpus_bus import keys
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.entries import Envelope
from rumpus_bus.messages.letters import Inquiry, Letter
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.listener import Listener

ANSWER_SECONDS = 8
_LETTER_SECONDS = 60


async def post(bus: Bus, lane: LaneId, letter: Letter) -> None:
    now, _ = await bus.call(lane.stream, "TIME")
    # After a clock is set back, the stream's ids are ahead of it.
    read_up_to = await bus.call(lane.progress, "HGET", lane.progress, "cursor_ms")
    deadline_ms = max(int(now) * 1000, int(read_up_to or 0)) + _LETTER_SECONDS * 1000
    envelope = Envelope(
        id=secrets.token_urlsafe(9), deadline_ms=deadline_ms, sender=None, letter=Raw(pack(letter))
    )
    if not await bus.append(lane, pack(envelope), even_if_full=True):
        raise Refused("unavailable", f"nothing was done, as the backlog of {lane.service} is full")


async def inquire(bus: Bus, lane: LaneId, letter_for: Callable[[str], Inquiry]) -> bytes:
    """The answer, published with the lane's commit. After a `TimeoutError` it may still be applied."""
    answers: asyncio.Queue[bytes] = asyncio.Queue()
    channel = keys.channel(lane.partition, f"inquiry:{secrets.token_hex(8)}")
    with closing(Listener(bus, channel, answers.put_nowait)) as listener:
        await listener.check()
        await post(bus, lane, letter_for(channel))
        try:
            return await asyncio.wait_for(answers.get(), ANSWER_SECONDS)
        except TimeoutError:
            raise TimeoutError(f"no {lane.service} worker has answered") from None
