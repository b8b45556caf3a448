"""What travels on the bus. Each envelope is a MessagePack array that starts with its format's version.

Up a stream:

    [version, "commands", gateway, incarnation, number, [command, ...]]
    [version, "letter", id, deadline, sender's lane or nil, body]
    [version, "receipt", id, accepted]

Down a channel:

    [version, service, incarnation, number, deliveries, moves, costs, answered, probe]
"""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgpack
import msgspec

from rumpus.records import NewerFormat
from rumpus_bus.keys import Lane

FORMAT = 1

Command = Sequence[Any]

# A connection's id is its gateway's, then a letter for its encoding, then a number.
GATEWAY_ID_LENGTH = 8
BINARY = "m"

RESET = 0
"""In place of an update's number: the owner does not know this incarnation."""

_pack = msgspec.msgpack.Encoder().encode


def pack(*fields: object) -> bytes:
    return _pack((FORMAT, *fields))


def unpack(packed: bytes) -> list[Any]:
    """The fields that `pack` was given."""
    fields: list[Any]
    version, *fields = msgpack.unpackb(packed)
    if version > FORMAT:
        raise NewerFormat(f"an envelope has format {version}, and this release reads up to {FORMAT}")
    return fields


def new_gateway_id() -> str:
    return secrets.token_urlsafe(GATEWAY_ID_LENGTH * 3 // 4)


def connection_id(gateway: str, binary: bool, number: int) -> str:
    return f"{gateway}{BINARY if binary else 'j'}{number:x}"


def ask(
    connection: str, uid: str, name: str, gid: str, kind: str, request_id: int | None, data: bytes
) -> Command:
    """A player's request, with its data as JSON. It is answered exactly once."""
    return ("ask", connection, uid, name, gid, kind, request_id, data)


def gone(connection: str, place: str, by_server: bool) -> Command:
    """A connection has left a place: a room's code, or for the lobby its player's uid."""
    return ("gone", connection, place, by_server)


def turned_away(gid: str, uid: str) -> Command:
    """A player's request to their room could not be handed on, so their clock should not count it."""
    return ("turned_away", gid, uid)


def renamed(place: str, uid: str, name: str) -> Command:
    return ("renamed", place, uid, name)


def online(connection: str, uid: str) -> Command:
    return ("online", connection, uid)


def letter(letter_id: str, deadline_ms: int, sender: Lane | None, body: Command) -> bytes:
    """An effect on another lane. The deadline is on Redis's clock."""
    return pack("letter", letter_id, deadline_ms, sender and (sender.service, sender.partition), body)


def make_room(gid: str, players: Sequence[tuple[str, str]]) -> Command:
    """A letter's body: seat these (uid, name) in a new matched room."""
    return ("make_room", gid, players)


def close_room(gid: str) -> Command:
    """A letter's body, from the operator."""
    return ("close_room", gid)


class Update(NamedTuple):
    """What one commit tells one gateway."""

    service: str
    incarnation: int
    number: int
    deliveries: list[tuple[bytes, bool, list[str]]]
    """A frame, whether it is binary, and the connections that it is for."""
    moves: list[tuple[str, str, bool]]
    """A connection, a place, and whether it is now in that place."""
    costs: list[tuple[str, float]]
    """A connection, and how many ordinary requests its last one was worth."""
    answered: list[str]
    probe: bool
    """Whether the owner wants a heart at once."""
