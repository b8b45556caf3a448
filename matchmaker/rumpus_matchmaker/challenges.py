"""The challenges that await the answer of their target's home."""

from collections.abc import Callable

from rumpus.records import Stored, pack
from rumpus_bus.engine import Batch
from rumpus_matchmaker.loading import read_each

_NOTE = "challenge:"


class Challenger(Stored, kw_only=True):
    connection: str
    uid: str
    request_id: int | None


class Challenges:
    """Each is known by the code of the room that it asks for."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._open = read_each(Challenger, batch.loaded_notes, _NOTE)

    def __contains__(self, gid: object) -> bool:
        return gid in self._open

    def open(self, gid: str, challenger: Challenger) -> None:
        self._open[gid] = challenger
        self._batch.notes[_NOTE + gid] = pack(challenger)

    def close(self, gid: str) -> Challenger | None:
        """Returns who is to be answered, unless it was closed before."""
        if gid not in self._open:
            return None
        self._batch.notes[_NOTE + gid] = None
        return self._open.pop(gid)

    def made_by(self, chosen: Callable[[Challenger], bool]) -> list[str]:
        return [gid for gid, challenger in self._open.items() if chosen(challenger)]
