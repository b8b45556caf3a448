"""One batch, ready for `lua/commit.lua`."""

from collections.abc import Mapping
from dataclasses import dataclass

from rumpus_bus import keys, scripts
from rumpus_bus.keys import Lane
from rumpus_bus.pipe import Argument, RedisCommand

Changes = Mapping[str, str | bytes | None]
"""Fields of a hash to set, or with None to delete."""


@dataclass(slots=True)
class Commit:
    lane: Lane
    fence: bytes
    cursor: bytes
    progress: Changes
    items: Changes
    codes: Changes
    counts: Changes
    messages: list[str | bytes]
    """Channels, each followed by its message."""
    mail: list[tuple[Lane, bytes]]
    """Entries for other lanes, to send once this has succeeded."""

    def command(self) -> RedisCommand:
        lane = self.lane
        hashes = lane.progress, lane.items, keys.codes(lane.partition), keys.counts(lane.partition)
        milliseconds, _, sequence = self.cursor.partition(b"-")
        first_kept = b"%b-%d" % (milliseconds, int(sequence) + 1)
        command: list[Argument] = ["EVALSHA", scripts.COMMIT, 5, lane.stream, *hashes, self.fence, first_kept]
        for changes in (self.progress, self.items, self.codes, self.counts):
            to_set: list[Argument] = []
            to_delete: list[Argument] = []
            for field, value in changes.items():
                if value is None:
                    to_delete.append(field)
                else:
                    to_set += field, value
            command += len(to_set), *to_set, len(to_delete), *to_delete
        return (*command, len(self.messages), *self.messages)
