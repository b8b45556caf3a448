"""Messages as they travel: `{type, data, id}`. Each is made once, as JSON, and MessagePack from that."""

from functools import cache
from typing import Any

import msgpack
import msgspec
from pydantic_core import from_json, to_json

from rumpus.messages import Push, Refused

Frame = dict[str, Any]
"""A frame that has been read."""
Json = bytes
"""A frame that is ready to send."""
Parts = tuple[bytes, ...]
"""The data of a `state`. Each part is some fields of a JSON object, without the braces."""
Pieces = tuple[bytes, ...]
"""A frame that is ready to send once these are joined. Many frames may share a piece."""
PackedParts = dict[bytes, tuple[int, bytes]]
"""For each part, the number of its fields, and those fields in MessagePack."""

# Of JSON's values, only an integer beyond 64 bits needs the default.
_packer = msgpack.Packer(default=float)
_pack = _packer.pack
plain_json = msgspec.json.Encoder().encode
"""Encodes what the room itself has made, and so holds only JSON's own types."""
_BINARY_STATE = _packer.pack_map_header(2) + _pack("type") + _pack("state") + _pack("data")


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
    frame: dict[str, object] = {"type": kind, "data": {"result": False, **refused.to_wire()}}
    if request_id is not None:
        frame["id"] = request_id
    return to_json(frame)


def push(message: Push, gid: str | None = None) -> Json:
    data = message.__pydantic_serializer__.to_json(message)
    if not gid:
        return b'{"type":%b,"data":%b}' % (message._type_as_json, data)
    # A code needs no escaping.
    has_fields = data != b"{}"
    layout = b'{"type":%b,"data":{"gid":"%b",%b}' if has_fields else b'{"type":%b,"data":{"gid":"%b"%b}'
    return layout % (message._type_as_json, gid.encode(), data[1:])


def plain_part(fields: dict[str, Any]) -> bytes:
    return plain_json(fields)[1:-1]


def state(parts: Parts) -> Json:
    return b'{"type":"state","data":{%b}}' % b",".join(parts)


def state_in_pieces(parts: Parts) -> Pieces:
    pieces = [b'{"type":"state","data":{']
    for part in parts:
        pieces += part, b","
    pieces[-1] = b"}}"
    return tuple(pieces)


def parts_in(state: Pieces) -> Parts:
    return state[1::2]


def binary_state(parts: Parts, packed: PackedParts) -> Pieces:
    """It adds to `packed`, so that a part which many states have is packed once."""
    for part in parts:
        if part not in packed:
            fields = from_json(b"{%b}" % part, cache_strings="keys")
            packed[part] = len(fields), _pack(fields)[len(_packer.pack_map_header(len(fields))) :]
    opening = _BINARY_STATE + _packer.pack_map_header(sum(packed[part][0] for part in parts))
    return opening, *(packed[part][1] for part in parts)


def whole(frame: Json | Pieces) -> bytes:
    return frame if isinstance(frame, bytes) else b"".join(frame)


def as_binary(frame: Json) -> bytes:
    packed: bytes = _pack(from_json(frame, cache_strings="keys"))
    return packed
