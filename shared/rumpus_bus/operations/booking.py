"""Making a room for a studio's backend, once for each idempotency key."""

import hashlib

from rumpus.codes import new_code
from rumpus.messages import Refused
from rumpus.records import Versioned, pack
from rumpus.room.inputs import Reservation
from rumpus_bus.messages.letters import BookRoom
from rumpus_bus.operations.mailer import Mailer
from rumpus_bus.redis_client import scripts

KEY_SECONDS = 24 * 3600
"""An idempotency key is remembered for this long after its reservation ends."""
# Nobody types a booked room's code, and at this length it needs no check for a collision.
_CODE_LENGTH = 12


class Booked(Versioned, kw_only=True):
    gid: str
    request: bytes
    """A digest of what was asked for."""
    made: bool = False


async def book(
    mailer: Mailer, game: str, properties: bytes, reservation: Reservation, idempotency_key: str | None
) -> str:
    """Make the room, and return its code once it is stored."""
    bus = mailer.bus
    digest = hashlib.sha256(pack((game, properties, reservation))).digest()
    booked = Booked(gid=new_code(_CODE_LENGTH), request=digest)
    key = None
    if idempotency_key:
        key = f"rumpus:booking:{hashlib.sha256(idempotency_key.encode()).hexdigest()}"
        lasting = int(reservation.seconds) + KEY_SECONDS
        booked = Booked.unpack(
            await bus.writer.write(key, "EVALSHA", scripts.CLAIM, 1, key, pack(booked), lasting)
        )
        if booked.request != digest:
            raise Refused("illegal", "That Idempotency-Key was used for a different request.")
    if not booked.made:
        receipt = await mailer.send(bus.lane(game, booked.gid), BookRoom(booked.gid, properties, reservation))
        if not receipt.accepted:
            raise Refused("internal", "The game failed while it made the room. See its worker's log.")
        if key:
            # So that a late retry does not make the room again, once it has closed.
            booked.made = True
            await bus.writer.write(key, "SET", key, pack(booked), "KEEPTTL")
    return booked.gid
