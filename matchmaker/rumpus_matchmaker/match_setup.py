"""From a group to its room: each member is claimed at home, the room is asked for, and the homes are told."""

from collections.abc import Callable

from rumpus.codes import new_code
from rumpus.records import Stored, pack
from rumpus_bus.engine import Batch
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.letters import MakeRoom
from rumpus_bus.stored.seeks import QueueKey
from rumpus_matchmaker.letters import Claim, Group, GroupOutcome, LetterSender, Outcome, Seeker

# Nobody types a matched room's code, and at this length it needs no check for a collision.
_CODE_LENGTH = 12
_NOTE = "homes:"


class Homes(Stored, kw_only=True):
    """The home partitions of a group whose room is being made. It is not stored if all are this lane."""

    partitions: list[int]


def new_group(queue_key: QueueKey, members: list[Seeker]) -> Group:
    game, properties = queue_key
    return Group(new_code(_CODE_LENGTH), game, properties, members)


class MatchSetup:
    def __init__(self, lane_of: Callable[[str, str], LaneId], batch: Batch, sender: LetterSender) -> None:
        self._lane_of = lane_of
        self._batch = batch
        self._sender = sender
        self._homes = {
            name.removeprefix(_NOTE): Homes.unpack(note).partitions
            for name, note in batch.loaded_notes.items()
            if name.startswith(_NOTE)
        }

    def gather(self, group: Group, place: int = 0) -> None:
        """Claim the member at this place in the group, or ask for the room once all have been claimed."""
        if place < len(group.members):
            self._sender.send(group.members[place].home, Claim(group, place))
            return
        homes = _homes_of(group)
        if homes != [self._batch.partition]:
            self._homes[group.gid] = homes
            self._batch.notes[_NOTE + group.gid] = pack(Homes(partitions=homes))
        players = [(each.uid, each.name) for each in group.members]
        letter = MakeRoom(group.gid, players, group.properties.encode() or b"{}")
        self._batch.post(self._lane_of(group.game, group.gid), letter)

    def scatter(self, group: Group) -> None:
        self._tell(_homes_of(group), group.gid, [each.uid for each in group.members], "scattered")

    def conclude(self, letter: MakeRoom, made: bool) -> None:
        if homes := self._homes.pop(letter.gid, None):
            self._batch.notes[_NOTE + letter.gid] = None
        uids = [uid for uid, _ in letter.players]
        self._tell(homes or [self._batch.partition], letter.gid, uids, "made" if made else "failed")

    def _tell(self, homes: list[int], gid: str, uids: list[str], outcome: Outcome) -> None:
        for home in homes:
            self._sender.send(home, GroupOutcome(home, gid, uids, outcome))


def _homes_of(group: Group) -> list[int]:
    return sorted({each.home for each in group.members})
