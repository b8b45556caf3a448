"""Messages as they travel: `{type, data, id}` in JSON or MessagePack."""

from typing import Any

import msgpack
from pydantic_core import to_json

from rumpus.messages import Push, Refused

Frame = dict[str, Any]

# Frames hold only JSON's values, and of those only an integer beyond 64 bits needs the default.
_pack = msgpack.Packer(default=float).pack


def reply(kind: str, request_id: int | None, fields: dict[str, Any] | None = None) -> Frame:
    frame: Frame = {"type": kind, "data": {"result": True, **fields} if fields else {"result": True}}
    if request_id is not None:
        frame["id"] = request_id
    return frame


def refusal(kind: str, request_id: int | None, refused: Refused) -> Frame:
    return reply(kind, request_id, {"result": False, "error": refused.error, "message": refused.message})


def push(message: Push, gid: str | None = None) -> Frame:
    data = message.to_wire()
    if gid:
        data["gid"] = gid
    return {"type": message.type, "data": data}


def encode(frame: Frame, binary: bool) -> bytes:
    return _pack(frame) if binary else to_json(frame)
