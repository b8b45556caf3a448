"""A link, with the Redis and the sockets around it replaced by lists."""

import asyncio
import time

import pytest

from rumpus.records import decoder_of
from rumpus_bus.errors import BusError, NotApplied
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, Gone, TurnedAway
from rumpus_bus.messages.entries import read_entry
from rumpus_bus.messages.updates import RESET, Update
from rumpus_gateway.lanes import link as limits
from rumpus_gateway.lanes.link import Link
from rumpus_gateway.lanes.places import Place, Places

LANE = LaneId("tictactoe", 0)
ROOM = Place(LANE, "ABCDEF")
GONE = Gone("other", ROOM.name, False)


class Desk:
    def __init__(self):
        self.places = Places()
        self.link = Link(LANE, "gateway", self.places, self)
        self.entries, self.writes, self.refused, self.recoveries = [], [], [], []
        self.in_the_way = None

    def append(self, lane, entry, even_if_full, then):
        self.entries.append(read_entry(entry))
        self.writes.append(then)
        self.forced = even_if_full

    def obstacle(self, lane):
        return self.in_the_way

    def flush_soon(self, link):
        asyncio.get_running_loop().call_soon(link.flush, time.monotonic())

    def refuse(self, connection, message):
        self.refused.append((connection, message))

    def recover(self, lane, reason):
        self.recoveries.append(reason)

    def ask(self, connection, data=b"{}"):
        self.places.start_waiting(connection, ROOM)
        self.link.send(ask := Ask(connection, "uid", "Ada", ROOM.name, "move", 1, data))
        return ask

    async def written(self):
        """Each entry so far, as its incarnation, its number and its commands."""
        for _ in range(3):
            await asyncio.sleep(0)
        decode = decoder_of(Ask | Gone | TurnedAway)
        return [(each.incarnation, each.number, [*map(decode, each.commands)]) for each in self.entries]

    async def redis_answers(self, outcome):
        await self.written()
        self.writes[-1](outcome)
        await self.written()


@pytest.fixture
def desk():
    return Desk()


async def test_what_gathers_during_a_write_shares_the_next_entry(desk):
    first = desk.ask("a")
    await desk.written()
    later = [desk.ask("b"), desk.ask("c")]
    assert await desk.written() == [(1, 1, [first])]
    await desk.redis_answers(1)
    assert await desk.written() == [(1, 1, [first]), (1, 2, later)]


async def test_an_entry_is_bounded(desk):
    asks = [desk.ask(name, bytes(limits.LARGEST_ENTRY // 2)) for name in "abc"]
    await desk.redis_answers(1)
    assert await desk.written() == [(1, 1, asks[:2]), (1, 2, asks[2:])]


async def test_a_write_of_unknown_outcome_is_neither_refused_nor_repeated(desk):
    ask = desk.ask("a")
    await desk.redis_answers(BusError("connection lost"))
    assert (desk.refused, desk.recoveries) == ([], ["a write of unknown outcome"])
    assert await desk.written() == [(1, 1, [ask]), (2, 1, [])]


@pytest.mark.parametrize("outcome", [0, NotApplied("not connected")], ids=["full", "unsent"])
async def test_an_unwritten_request_is_refused_and_notices_are_kept(desk, outcome):
    desk.places.enter("a", ROOM)
    desk.ask("a")
    desk.link.send(GONE)
    await desk.redis_answers(outcome)
    assert desk.refused == [("a", limits.UNREACHABLE)]
    assert not desk.link.settled
    desk.link.tick(time.monotonic())
    assert (await desk.written())[-1] == (1, 1, [GONE, TurnedAway(ROOM.name, "uid")])
    assert desk.forced


async def test_a_full_redis_still_gets_a_heart(desk):
    desk.ask("a")
    await desk.redis_answers(NotApplied("OOM command not allowed"))
    assert desk.refused == [("a", limits.OUT_OF_MEMORY)]
    assert (await desk.written())[-1] == (1, 1, [])


async def test_nothing_is_written_past_an_obstacle(desk):
    desk.in_the_way = "No worker."
    desk.ask("a")
    assert await desk.written() == []
    assert desk.refused == [("a", "No worker.")]


@pytest.mark.parametrize(
    ("number", "reason"), [(3, "a gap in the updates"), (RESET, "forgotten by the owner")]
)
async def test_only_the_next_update_is_taken(desk, number, reason):
    assert desk.link.accept(Update(incarnation=1, number=1))
    assert not desk.link.accept(Update(incarnation=1, number=number))
    assert not desk.link.accept(Update(incarnation=1, number=2))
    assert desk.link.accept(Update(incarnation=2, number=1))
    assert desk.recoveries == [reason]


async def test_silence_starts_a_new_incarnation(desk):
    desk.ask("a")
    await desk.redis_answers(1)
    desk.link.tick(time.monotonic() + limits.PATIENCE_SECONDS + 1)
    assert desk.recoveries == ["no answer"]


@pytest.mark.parametrize("in_use", [True, False])
async def test_only_a_link_in_use_sends_hearts(desk, in_use):
    if in_use:
        desk.places.enter("a", ROOM)
    desk.link.send(GONE)
    await desk.redis_answers(1)
    desk.link.accept(Update(incarnation=1, number=1))
    if desk.link.tick(time.monotonic() + limits.HEART_SECONDS + 1):
        desk.link.beat()
    assert (await desk.written())[1:] == ([(1, 2, [])] if in_use else [])


async def test_a_probe_is_answered_with_a_heart(desk):
    desk.link.accept(Update(incarnation=1, number=1, probe=True))
    assert await desk.written() == [(1, 1, [])]


@pytest.mark.parametrize("answered", [True, False])
async def test_a_link_out_of_use_says_farewell_and_begins_afresh(desk, answered):
    desk.link.send(GONE)
    await desk.redis_answers(1)
    desk.link.accept(Update(incarnation=1, number=1))
    desk.link.tick(time.monotonic() + limits.HEART_SECONDS + 1, has_pulse=True)
    await desk.redis_answers(1)
    if answered:
        desk.link.accept(Update(incarnation=1, number=RESET))
    ask = desk.ask("a")
    assert (await desk.written())[1:] == [(1, 2, []), (2, 1, [ask])]
    assert ([entry.kind for entry in desk.entries], desk.recoveries) == (
        ["commands", "farewell", "commands"],
        [],
    )


@pytest.mark.parametrize("mishap", ["unsent", "obstacle", "another reset"])
async def test_the_owner_is_told_of_a_new_incarnation_however_long_it_takes(desk, mishap):
    desk.link.send(GONE)
    await desk.redis_answers(1)
    desk.in_the_way = "No Redis." if mishap == "obstacle" else None
    desk.link.reset("the connection to Redis was lost")
    if mishap == "unsent":
        await desk.redis_answers(NotApplied("CLUSTERDOWN"))
    elif mishap == "obstacle":
        await desk.written()
        desk.link.tick(time.monotonic() + limits.PATIENCE_SECONDS + 1, has_pulse=True)
    else:
        desk.link.reset("Redis has stopped answering")
    before = len(await desk.written())
    desk.in_the_way = None
    desk.link.tick(time.monotonic(), has_pulse=True)
    assert (await desk.written())[before:] == [(2 if mishap == "unsent" else 3, 1, [])]


async def test_nothing_follows_a_farewell_that_was_answered(desk):
    desk.link.send(GONE)
    await desk.redis_answers(1)
    desk.link.accept(Update(incarnation=1, number=1))
    desk.link.tick(later := time.monotonic() + limits.HEART_SECONDS + 1, has_pulse=True)
    await desk.redis_answers(1)
    desk.link.accept(Update(incarnation=1, number=RESET))
    desk.link.tick(later, has_pulse=True)
    assert len(await desk.written()) == 2
