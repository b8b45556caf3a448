"""From a frame's bytes to a request with a checked envelope."""

import json
import re
from typing import Any

import msgpack
from pydantic_core import from_json, to_json

from rumpus.messages import Refused

LONGEST_TYPE = 64

_SHORT_FRAME = 256
# Any number beyond 64 bits has 19 digits in a row, or three in its exponent.
_MAY_OVERFLOW = re.compile(rb"\d(?:\d{18}|[eE]\+?\d{3})")


class Incoming:
    """A frame. If it has a `problem`, that is its answer."""

    __slots__ = ("data", "id", "kind", "problem")

    def __init__(self, message: object, problem: str | None = None) -> None:
        self.kind = "error"
        self.id: int | None = None
        self.data: dict[str, Any] = {}
        self.problem: Refused | None = None
        if type(message) is not dict:
            self._refuse(problem or "A frame is an object with a type.")
            return
        kind, request_id, data = message.get("type"), message.get("id"), message.get("data", self.data)
        if type(data) is dict:
            self.data = data
            if "uid" in message:
                data.setdefault("uid", message["uid"])
        else:
            problem = "data: It must be an object."
        if type(request_id) is int and -(2**63) <= request_id < 2**63:
            self.id = request_id
        elif request_id is not None:
            problem = "id: It must be a 64-bit integer."
        if type(kind) is str and 0 < len(kind) <= LONGEST_TYPE and kind.isprintable():
            self.kind = kind
        else:
            problem = "type: It must be the name of a request."
        if problem:
            self._refuse(problem)

    def json(self) -> bytes:
        """The data, as the models read it whichever way it came."""
        return to_json(self.data)

    def _refuse(self, problem: str) -> None:
        self.problem = Refused("invalid", problem)


def decode(payload: bytes, binary: bool) -> Incoming:
    """Never raises. Whatever has no `problem` is plain JSON data: finite, shallow, and valid Unicode."""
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
        return Incoming(parsed)
    except (ValueError, TypeError, RecursionError, OverflowError, msgpack.OutOfData):
        encoding = "MessagePack" if binary else "JSON"
        problem = f"The frame is not {encoding} of shallow values, 64-bit numbers and valid text."
        return Incoming(message if binary else _loosely(payload), problem)


def _check_complete(payload: bytes) -> None:
    """Unpacking allocates an array as long as it claims to be, and three bytes can claim 65,535 items."""
    unpacker = msgpack.Unpacker(read_size=len(payload))
    unpacker.feed(payload)
    unpacker.skip()


def _loosely(payload: bytes) -> object:
    """Enough to address the refusal of a frame that holds, say, half of a surrogate pair."""
    try:
        return json.loads(payload.decode())
    except (ValueError, RecursionError):
        return None
