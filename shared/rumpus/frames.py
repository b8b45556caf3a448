"""Messages as they travel: `{type, data, id}`. Each is made once, as JSON, and MessagePack from that."""

from functools import cache
from typing import Any

import msgpack
from pydantic_core import from_json, to_json

from rumpus.messages import Push, Refused

Frame = dict[str, Any]
"""A frame that has been read."""
Json = bytes
"""A frame that is ready to send."""

# Of JSON's values, only an integer beyond 64 bits needs the default.
_pack = msgpack.Packer(default=float).pack


def reply(kind: str, request_id: int | None, fields: dict[str, Any] | None = None) -> Json:
    opening = _opening(kind, fields) if fields else _bare_opening(kind)
    return opening + b"}" if request_id is None else b'%b,"id":%d}' % (opening, request_id)


def _opening(kind: str, fields: dict[str, Any]) -> bytes:
    return to_json({"type": kind, "data": {"result": True, **fields}})[:-1]


@cache
def _bare_opening(kind: str) -> bytes:
    """Only a request that exists can succeed, so a client cannot fill the cache."""
    return _opening(kind, {})


def refusal(kind: str, request_id: int | None, refused: Refused) -> Json:
    return reply(kind, request_id, {"result": False, "error": refused.error, "message": refused.message})


def push(message: Push, gid: str | None = None) -> Json:
    data = message.__pydantic_serializer__.to_json(message)
    if not gid:
        return b'{"type":%b,"data":%b}' % (message._type_as_json, data)
    # A code needs no escaping.
    has_fields = data != b"{}"
    layout = b'{"type":%b,"data":{"gid":"%b",%b}' if has_fields else b'{"type":%b,"data":{"gid":"%b"%b}'
    return layout % (message._type_as_json, gid.encode(), data[1:])


def as_binary(frame: Json) -> bytes:
    packed: bytes = _pack(from_json(frame, cache_strings="keys"))
    return packed
