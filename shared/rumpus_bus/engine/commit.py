"""One batch, ready for `commit.lua`."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rumpus_bus.keys import LaneId
from rumpus_bus.reach import scripts
from rumpus_bus.reach.bus import Bus
from rumpus_bus.reach.pipe import Argument

STORED, FENCED_OUT = 1, 0

Changes = Mapping[str, str | bytes | None]
"""Fields of a hash to set, or with None to delete."""


@dataclass(slots=True)
class Commit:
    lane: LaneId
    fence: bytes
    cursor: bytes
    progress: Changes
    items: Changes
    codes: Changes
    counts: Changes
    messages: list[str | bytes]
    """Channels, each followed by its message."""
    mail: list[tuple[LaneId, bytes]]
    """Entries for other lanes, to send once this has succeeded."""

    def arguments(self) -> list[Argument]:
        milliseconds, _, sequence = self.cursor.partition(b"-")
        arguments: list[Argument] = [self.fence, b"%b-%d" % (milliseconds, int(sequence) + 1)]
        for changes in (self.progress, self.items, self.codes, self.counts):
            to_set: list[Argument] = []
            to_delete: list[Argument] = []
            for field, value in changes.items():
                if value is None:
                    to_delete.append(field)
                else:
                    to_set += field, value
            arguments += len(to_set), *to_set, len(to_delete), *to_delete
        return [*arguments, len(self.messages), *self.messages]


def store(bus: Bus, commits: Sequence[Commit]) -> asyncio.Future[list[int | bytes]]:
    """For each, `STORED`, `FENCED_OUT` or what is wrong. In a cluster they must be of one partition."""
    names: list[str] = []
    arguments: list[Argument] = []
    for commit in commits:
        names += commit.lane.committed_keys
        own = commit.arguments()
        arguments += len(own), *own
    return bus.call(names[0], "EVALSHA", scripts.COMMIT, len(names), *names, *arguments)
