"""A party's way to its next room: the letter that makes it, and the signpost that is left behind."""

from collections.abc import Callable

from rumpus.game.state import RoomState
from rumpus.records import Stored, pack
from rumpus.room import party
from rumpus_bus.engine import Batch
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.letters import MakePartyRoom
from rumpus_bus.stored.codes import MOVED_TO

SIGNPOST_SECONDS = 24 * 3600

LaneOf = Callable[[str, str], LaneId]


class Signpost(Stored, kw_only=True):
    until: float


class Parties:
    def __init__(self, batch: Batch, lane_of: LaneOf) -> None:
        self._batch = batch
        self._lane_of = lane_of
        notes = batch.loaded_notes.items()
        stored = [
            (Signpost.unpack(note).until, name[1:]) for name, note in notes if name.startswith(MOVED_TO)
        ]
        self.signposts = {gid: until for until, gid in sorted(stored)}
        """By the old code, when each comes down. The earliest is first."""

    def ask_for_room(self, state: RoomState) -> None:
        switch = state.extras.switch
        assert switch
        self._batch.post(
            self._lane_of(switch.game, switch.to),
            MakePartyRoom(switch.to, switch.properties, party.gather(state)),
        )

    def put_up_signpost(self, gid: str, to: str) -> None:
        until = self.signposts[gid] = self._batch.now + SIGNPOST_SECONDS
        self._batch.codes[gid] = MOVED_TO + to
        self._batch.notes[MOVED_TO + gid] = pack(Signpost(until=until))

    def deadline(self) -> float | None:
        return next(iter(self.signposts.values()), None)

    def take_down_signposts(self, horizon: float) -> None:
        while (until := self.deadline()) is not None and until <= horizon:
            del self.signposts[gid := next(iter(self.signposts))]
            self._batch.codes[gid] = self._batch.notes[MOVED_TO + gid] = None
