"""From a frame's bytes to a request with a checked envelope."""

import json
import re
from typing import Annotated, Any

import msgpack
import msgspec
from pydantic_core import from_json

from rumpus import nesting
from rumpus.messages import Refused, Sentence
from rumpus.messages.marks import Mark

LONGEST_TYPE = 64

_SHORT_FRAME = 256
# Any number beyond 64 bits has 19 digits in a row, or three in its exponent.
_MAY_OVERFLOW = re.compile(rb"\d(?:\d{18}|[eE]\+?\d{3})")
_encode = msgspec.json.Encoder().encode


class Incoming(msgspec.Struct):
    """A request as it was decoded. If it has a `problem`, that refusal is its answer."""

    kind: str
    id: int | None
    data: dict[str, Any]
    problem: Refused | None
    mark: Mark | None = None

    def json(self) -> bytes:
        """The data, as the models read it whichever way it came."""
        return _encode(self.data)


_Integer = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
_Scalar = str | _Integer | float | bool | None


class _Simple(Incoming, forbid_unknown_fields=True):
    """An ordinary request, whose types check all of it.

    msgspec would pass over an unknown field, or `Any`, too lightly.
    """

    kind: Annotated[str, msgspec.Meta(min_length=1, max_length=LONGEST_TYPE)] = msgspec.field(name="type")
    id: _Integer | None = None
    data: dict[str, _Scalar | dict[str, _Scalar]] = {}
    problem: None = None


_decode = msgspec.json.Decoder(_Simple).decode


def read_if_simple(payload: bytes) -> Incoming | None:
    """Parse and check in one call. None for any frame that is unusual, whether good or bad."""
    try:
        request = _decode(payload)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return request if request.kind.isprintable() else None


def decode(payload: bytes, binary: bool) -> Incoming:
    """Decode a frame, and never raise.

    A request with no `problem` is plain JSON data: finite, shallow, and valid Unicode.
    """
    if not binary:
        request = read_if_simple(payload)
        if request is not None:
            return request
    return decode_in_full(payload, binary)


def decode_in_full(payload: bytes, binary: bool) -> Incoming:
    message = None
    try:
        if binary:
            if len(payload) > _SHORT_FRAME:
                _check_complete(payload)
            message = msgpack.unpackb(payload, strict_map_key=False)
            # Through JSON, which has no bytes, extension types or NaN.
            payload = json.dumps(message, allow_nan=False).encode()
        # Cached values would slowly fill the parser's table with players' codes and tokens.
        parsed = from_json(payload, allow_inf_nan=False, cache_strings="keys")
        if _MAY_OVERFLOW.search(payload):
            # 1e999 parses as infinity, and a longer integer could not be sent on in MessagePack.
            json.dumps(parsed, allow_nan=False)
            msgpack.packb(parsed)
        return _read_envelope(parsed, nesting.TOO_DEEP if nesting.is_too_deep(parsed) else None)
    except (ValueError, TypeError, RecursionError, OverflowError, msgpack.OutOfData):
        encoding = "MessagePack" if binary else "JSON"
        problem = (
            f"The frame is not {encoding} of 64-bit numbers and valid text, "
            f"nested at most {nesting.DEEPEST} deep."
        )
        return _read_envelope(message if binary else _parse_loosely(payload), problem)


def _read_envelope(message: object, problem: str | Sentence | None = None) -> Incoming:
    """As much of the envelope as can be read, so that a refusal can be addressed."""
    if type(message) is not dict:
        return Incoming("error", None, {}, Refused("invalid", problem or "A frame is an object with a type."))
    kind = message.get("type")
    request_id = message.get("id")
    data = message.get("data", {})
    if type(data) is not dict:
        data = {}
        problem = "data: It must be an object."
    elif "uid" in message:
        data.setdefault("uid", message["uid"])
    if request_id is not None and not (type(request_id) is int and -(2**63) <= request_id < 2**63):
        request_id = None
        problem = "id: It must be a 64-bit integer."
    if not (type(kind) is str and 0 < len(kind) <= LONGEST_TYPE and kind.isprintable()):
        kind = "error"
        problem = "type: It must be the name of a request."
    mark = None
    try:
        if not problem:
            mark = msgspec.convert(message.get("mark"), Mark | None)
    except msgspec.ValidationError:
        problem = "mark: It must be a sender of up to 24 characters, and a number."
    return Incoming(kind, request_id, data, Refused("invalid", problem) if problem else None, mark)


def _check_complete(payload: bytes) -> None:
    """Unpacking allocates an array as long as it claims to be, and three bytes can claim 65,535 items."""
    unpacker = msgpack.Unpacker(read_size=len(payload))
    unpacker.feed(payload)
    unpacker.skip()


def _parse_loosely(payload: bytes) -> object:
    """Parse enough to address the refusal of a frame that holds, say, half of a surrogate pair."""
    try:
        return json.loads(payload.decode())
    except (ValueError, RecursionError):
        return None
