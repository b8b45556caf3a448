"""Typed records, each packed as a MessagePack array of its fields.

A record that is packed by itself starts with the number of its format. Raise that number with any change to
the record or to its parts, and keep reading the earlier formats of whatever is stored.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Self

import msgspec

pack: Callable[[object], bytes] = msgspec.msgpack.Encoder().encode


class NewerFormat(Exception):
    """Written by a later release, of Rumpus or of the game. Reading it here could lose something."""


class Record(msgspec.Struct, array_like=True):
    pass


class Versioned(Record, kw_only=True):
    """A record that is packed by itself, and not inside another. Declare each subclass with `kw_only`."""

    NEWEST: ClassVar[int] = 1
    format: int = 1

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        """Read a record. Raises `NewerFormat`, or `msgspec.DecodeError` for what no release has written."""
        try:
            record: Self = decoder_of(cls)(packed)
        except msgspec.ValidationError:
            cls._check_format(decoder_of(Versioned)(packed).format)
            raise
        cls._check_format(record.format)
        return record

    @classmethod
    def _check_format(cls, found: int) -> None:
        if found > cls.NEWEST:
            raise NewerFormat(f"{cls.__name__} has format {found}, and this release reads up to {cls.NEWEST}")


class Stored(Versioned, forbid_unknown_fields=True):
    """A record that is read, changed and stored again.

    An unknown field is an error, since it would be lost.
    """


class StoredPart(Record, forbid_unknown_fields=True):
    """A record inside a `Stored` one."""


def _decoder_of(kind: Any) -> Callable[[bytes | msgspec.Raw], Any]:
    return msgspec.msgpack.Decoder(kind).decode


decoder_of: Callable[[Any], Callable[[bytes | msgspec.Raw], Any]] = cache(_decoder_of)
"""Returns the decoder for a record's class, or for a union of tagged ones."""
