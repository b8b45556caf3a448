"""Requests that a room has applied, and that are yet to be stored and answered.

The whole path of a request is more code than a processor keeps at hand. So a run of small requests is first
applied, and then stored and answered, which takes less CPU than taking each from end to end.
"""

from collections.abc import Callable

import msgspec

from rumpus.game.state import Effects

_MOST_BYTES = 4096
"""Of snapshot and frames. A larger request is finished at once, where its time and bytes are counted."""


class Applied(msgspec.Struct):
    gid: str
    connection: str
    kind: str
    request_id: int | None
    effects: Effects


class Unfinished(dict[str, Applied]):
    """By room. A room's request must be finished before anything else happens in that room."""

    __slots__ = ("_finish",)

    def __init__(self, finish: Callable[[Applied], None]) -> None:
        self._finish = finish

    def add(self, request: Applied, snapshot_bytes: int) -> None:
        size = snapshot_bytes
        for frame, connections in request.effects.frames:
            size += len(frame) * len(connections)
        if size > _MOST_BYTES:
            self._finish(request)
        else:
            self[request.gid] = request

    def finish_room(self, gid: str) -> None:
        if gid in self:
            self._finish(self.pop(gid))

    def finish_all(self) -> None:
        for request in self.values():
            self._finish(request)
        self.clear()
