"""One batch, ready for `commit.lua`."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rumpus.records import pack
from rumpus_bus.keys import LaneId
from rumpus_bus.redis_client import scripts
from rumpus_bus.redis_client.pipe import Argument
from rumpus_bus.redis_client.writer import Writer
from rumpus_bus.stored.results import MOST_WAITING

STORED, FENCED_OUT = 1, 0
WITHHELD = "updates"
"""A field of the lane's progress."""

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
    results: Sequence[bytes] = ()

    def arguments(self, withhold: bool, most_results: int) -> list[Argument]:
        """Messages that are withheld are stored, for the next owner to publish if this one cannot."""
        progress, messages = self.progress, self.messages
        if withhold:
            progress, messages = {**progress, WITHHELD: pack(messages)}, []
        milliseconds, _, sequence = self.cursor.partition(b"-")
        arguments: list[Argument] = [self.fence, b"%b-%d" % (milliseconds, int(sequence) + 1)]
        for changes in (progress, self.items, self.codes, self.counts):
            if not changes:
                arguments += b"0", b"0"
                continue
            to_set: list[Argument] = []
            to_delete: list[Argument] = []
            for field, value in changes.items():
                if value is None:
                    to_delete.append(field)
                else:
                    to_set += field, value
            arguments += len(to_set), *to_set, len(to_delete), *to_delete
        return [*arguments, 1 + len(self.results), most_results, *self.results, len(messages), *messages]


async def store(writer: Writer, commits: Sequence[Commit], partitions: int = 1) -> list[int | bytes]:
    """For each, `STORED`, `FENCED_OUT` or what is wrong. In a cluster they must be of one partition."""
    names: list[str] = []
    arguments: list[Argument] = []
    for commit in commits:
        names += commit.lane.committed_keys
        own = commit.arguments(writer.replicas > 0, MOST_WAITING // partitions)
        arguments += len(own), *own
    outcomes: list[int | bytes] = await writer.write(
        names[0], "EVALSHA", scripts.COMMIT, len(names), *names, *arguments
    )
    if writer.replicas:
        # Not in a pipeline behind WAIT, where it would run even if that timed out.
        stored = [commit for commit, outcome in zip(commits, outcomes, strict=True) if outcome == STORED]
        # If this fails the lanes are loaded again, and that publishes them.
        await asyncio.gather(*(sent for each in stored for sent in publish(writer, each.lane, each.messages)))
    return outcomes


def publish(writer: Writer, lane: LaneId, messages: Sequence[str | bytes]) -> list[asyncio.Future[int]]:
    pairs = zip(messages[::2], messages[1::2], strict=True)
    return [writer.call(lane.stream, "SPUBLISH", channel, message) for channel, message in pairs]
