"""Messages as they travel: `{type, data, id}`. Each is made once, as JSON, and MessagePack from that."""

from typing import Any

import msgpack
from pydantic_core import from_json, to_json

from rumpus.messages import Push, Refused

Frame = dict[str, Any]
"""One that has been read."""
Json = bytes
"""One that is ready to send."""

# Of JSON's values, only an integer beyond 64 bits needs the default.
_pack = msgpack.Packer(default=float).pack


def reply(kind: str, request_id: int | None, fields: dict[str, Any] | None = None) -> Json:
    data = {"result": True, **fields} if fields else {"result": True}
    if request_id is None:
        return to_json({"type": kind, "data": data})
    return to_json({"type": kind, "data": data, "id": request_id})


def refusal(kind: str, request_id: int | None, refused: Refused) -> Json:
    return reply(kind, request_id, {"result": False, "error": refused.error, "message": refused.message})


def push(message: Push, gid: str | None = None) -> Json:
    model = type(message)
    data = model.__pydantic_serializer__.to_json(message)
    if gid:
        # A code needs no escaping.
        data = b'{"gid":"%b"%b%b' % (gid.encode(), b"," if len(data) > 2 else b"", data[1:])
    return b'{"type":%b,"data":%b}' % (model._type_as_json, data)


def as_binary(frame: Json) -> bytes:
    packed: bytes = _pack(from_json(frame, cache_strings="keys"))
    return packed
