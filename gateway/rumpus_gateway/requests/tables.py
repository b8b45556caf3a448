"""`room.list`. A player's limit is kept here, since a room knows nothing of their other rooms."""

import asyncio
import secrets
import time
from contextlib import suppress

from rumpus.messages import Refused, Sentence, requests
from rumpus.records import pack
from rumpus.room import listing
from rumpus_bus import keys
from rumpus_bus.errors import BusError, NotApplied
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.stored import open_tables
from rumpus_bus.stored.open_tables import MOST_PER_OWNER, OwnTables
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.requests.outcomes import Forward
from rumpus_gateway.requests.rooms import to_its_room
from rumpus_gateway.transport.decoding import Incoming
from rumpus_gateway.transport.session import Session

_LOCK_SECONDS = 15
_PATIENCE_SECONDS = 10
_POLL_SECONDS = 0.05
_MOST_WITHOUT_A_CARD = 20
"""These are remembered too, since a full table is shown again when a seat comes free."""

_unlocking: set[asyncio.Task[None]] = set()


async def list_room(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    listed = requests.ListRoom.from_wire(request.json()).listed
    forward = await to_its_room(gateway, session, request)
    if listed:
        try:
            await _lock_until_answered(gateway.bus, session, request)
            await _add_to_own_tables(gateway.bus, session.uid, forward.to.name)
        except BusError as error:
            # The room has not been asked.
            raise NotApplied(error) from None
    return forward


async def _lock_until_answered(bus: Bus, session: Session, request: Incoming) -> None:
    """A player lists one room at a time, on any gateway, so that each count finds the last room's card."""
    key = keys.listing_lock(keys.partition_of(session.uid, bus.partitions), session.uid)
    token = secrets.token_bytes(8)
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while await bus.shards.read(key, "SET", key, token, "NX", "GET", "EX", _LOCK_SECONDS) not in (
        None,
        token,
    ):
        if time.monotonic() > give_up:
            raise Refused("unavailable", "Another of your rooms is being listed. Try again in a moment.")
        await asyncio.sleep(_POLL_SECONDS)
    task = asyncio.create_task(_unlock_once_answered(bus, key, session, request))
    _unlocking.add(task)
    task.add_done_callback(_unlocking.discard)


async def _unlock_once_answered(bus: Bus, key: str, session: Session, request: Incoming) -> None:
    """If no answer comes, the room may yet take the request, so the lock is left to expire."""
    with suppress(TimeoutError, BusError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            # An event that every answer set would add to the cost of a move.
            while session.awaits_answer(request):  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            await bus.call(key, "DEL", key)


async def _add_to_own_tables(bus: Bus, uid: str, gid: str) -> None:
    key = keys.own_tables(keys.partition_of(uid, bus.partitions), uid)
    stored = await bus.shards.read(key, "GET", key)
    earlier = OwnTables.unpack(stored).gids if stored else []
    cards = await open_tables.read(bus, earlier)
    counted = [card.gid for card in cards if card.owner == uid and card.since > open_tables.earliest_shown()]
    if gid in counted:
        return
    if len(counted) >= MOST_PER_OWNER:
        raise Refused(
            "illegal",
            Sentence.plural(
                "You can list {count} table at a time. First take this room off the list: {codes}.",
                "You can list {count} tables at a time. First take one of these rooms off the list: {codes}.",
                MOST_PER_OWNER,
                codes=counted,
            ),
        )
    rest = [each for each in earlier if each != gid and each not in counted][-_MOST_WITHOUT_A_CARD:]
    await bus.writer.write(
        key, "SET", key, pack(OwnTables(gids=[*rest, *counted, gid])), "EX", listing.SECONDS
    )
