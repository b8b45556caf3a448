"""A frame that has been read, and the short way to read most of them."""

from typing import Annotated, Any

import msgspec

from rumpus.messages import Refused

LONGEST_TYPE = 64

_encode = msgspec.json.Encoder().encode


class Incoming(msgspec.Struct):
    """If it has a `problem`, that is its answer."""

    kind: str
    id: int | None
    data: dict[str, Any]
    problem: Refused | None

    def json(self) -> bytes:
        """The data, as the models read it whichever way it came."""
        return _encode(self.data)


_Integer = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
_Scalar = str | _Integer | float | bool | None


class _Simple(Incoming, forbid_unknown_fields=True):
    """Its types leave nothing unchecked: msgspec would pass over an unknown field, or `Any`, too lightly."""

    kind: Annotated[str, msgspec.Meta(min_length=1, max_length=LONGEST_TYPE)] = msgspec.field(name="type")
    id: _Integer | None = None
    data: dict[str, _Scalar | dict[str, _Scalar]] = {}
    problem: None = None


_decode = msgspec.json.Decoder(_Simple).decode


def read_if_simple(json: bytes) -> Incoming | None:
    """Parse and check in one call. None for any frame that is unusual, whether good or bad."""
    try:
        request = _decode(json)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return request if request.kind.isprintable() else None
