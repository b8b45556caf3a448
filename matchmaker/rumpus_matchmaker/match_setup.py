"""From a group to its room: each member is claimed at home, the room is asked for, and the homes are told."""

from collections.abc import Callable, Container, Set

from rumpus.names import public_name
from rumpus.records import Stored, pack
from rumpus_bus.engine import Batch
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.letters import MakeRoom
from rumpus_bus.redis_client.shards import code_outside
from rumpus_bus.stored.seeks import QueueKey
from rumpus_matchmaker.letters import Claim, Group, GroupOutcome, LetterSender, Outcome, Seeker
from rumpus_matchmaker.loading import read_each

# Nobody types a matched room's code, and at this length it needs no check for a collision.
_CODE_LENGTH = 12
_NOTE = "homes:"


class Homes(Stored, kw_only=True):
    """A group that this lane leads, until its homes are told the outcome. Format 1 had only `partitions`."""

    NEWEST = 2
    format: int = 2
    partitions: list[int]
    uids: list[str] = []
    room_partition: int | None = None


class MatchSetup:
    def __init__(self, lane_of: Callable[[str, str], LaneId], batch: Batch, sender: LetterSender) -> None:
        self._lane_of = lane_of
        self._batch = batch
        self._sender = sender
        self._groups = read_each(Homes, batch.loaded_notes, _NOTE)

    def begin(self, queue_key: QueueKey, members: list[Seeker], down: Set[int]) -> Group:
        """Lead a new group, whose room will be in none of the partitions that are `down`."""
        game, properties = queue_key
        gid = code_outside(down, lambda code: self._lane_of(game, code).partition, _CODE_LENGTH)
        group = Group(gid, game, properties, members)
        self._lead(group)
        return group

    def gather(self, group: Group, place: int = 0) -> None:
        """Claim the member at this place in the group, or ask for the room once all have been claimed."""
        if group.leader is None:
            # It is of an earlier release, which let an account's email address be its name.
            for member in group.members:
                member.name = public_name(member.name, member.uid)
            self._lead(group)
        if group.gid not in self._groups:
            # It was abandoned, and the last claim may have reached its home after the news of that.
            self.scatter(group)
        elif place < len(group.members):
            self._sender.send(group.members[place].home, Claim(group, place))
        else:
            players = [(each.uid, each.name) for each in group.members]
            letter = MakeRoom(group.gid, players, group.properties.encode() or b"{}")
            self._batch.post(self._lane_of(group.game, group.gid), letter)

    def scatter(self, group: Group) -> None:
        homes = self._homes_of(group)
        self._finish(group.gid, homes.partitions, homes.uids, "scattered")

    def abandon(self, gid: str) -> None:
        """Give the members their places back. If the room is made all the same, nobody hears of it."""
        homes = self._groups.get(gid)
        if homes and homes.uids:
            self._finish(gid, homes.partitions, homes.uids, "scattered")

    def abandon_those_needing(self, down: Set[int], challenges: Container[str]) -> None:
        """An open challenge does not need its room yet, and its target may well be searching."""
        for gid, homes in list(self._groups.items()):
            lacks_room = homes.room_partition in down and gid not in challenges
            if lacks_room or not down.isdisjoint(homes.partitions):
                self.abandon(gid)

    def conclude(self, letter: MakeRoom, made: bool) -> None:
        # Format 1 stored nothing for a group that was all at home. An abandoned group has no seek left here.
        homes = self._groups.get(letter.gid)
        partitions = homes.partitions if homes else [self._batch.partition]
        self._finish(letter.gid, partitions, [uid for uid, _ in letter.players], "made" if made else "failed")

    def _lead(self, group: Group) -> None:
        group.leader = self._batch.partition
        self._groups[group.gid] = homes = self._homes_of(group)
        self._batch.notes[_NOTE + group.gid] = pack(homes)

    def _finish(self, gid: str, homes: list[int], uids: list[str], outcome: Outcome) -> None:
        if self._groups.pop(gid, None):
            self._batch.notes[_NOTE + gid] = None
        for home in homes:
            self._sender.send(home, GroupOutcome(home, gid, uids, outcome))

    def _homes_of(self, group: Group) -> Homes:
        return Homes(
            partitions=sorted({each.home for each in group.members}),
            uids=[each.uid for each in group.members],
            room_partition=self._lane_of(group.game, group.gid).partition,
        )
