"""Reading the letters that an earlier release left in an outbox or a stream."""

import msgspec
from msgspec import Raw

from rumpus.records import pack
from rumpus.room.storage.migrations import read_party


def letter_from_format_1(packed: Raw) -> Raw:
    match msgspec.msgpack.decode(packed):
        case ["make_room_with", *fields]:
            return Raw(pack(["make_room", *fields]))
        case ["book_room" | "describe_room" as tag, gid, _channel, *fields]:
            return Raw(pack([tag, gid, *fields]))
        case ["move_party", gid, properties, party]:
            return Raw(pack(["move_party", gid, properties, read_party(party)]))
    return packed
