"""Seeks in several lanes, with the letters between them carried by hand."""

from functools import partial
from pathlib import Path

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumpus.game import Seats
from rumpus.records import pack
from rumpus_bus import keys
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, Gone
from rumpus_bus.messages.entries import Entry, Receipt
from rumpus_matchmaker.seeks import Seeks
from rumpus_matchmaker.waiting_seeks import LISTED_IN_A_BURST
from tests.support.lane_on_paper import LaneOnPaper, connection

SAMPLE = Path(__file__).with_name("homes-v1.msgpack")
SIZES = {"duel": Seats(2, 2), "other": Seats(2, 2), "party": Seats(3, 3)}


def lane_of(service, name):
    """A uid ends with its partition."""
    return LaneId(service, int(name[-1]) if service == keys.SEEKS else 0)


class Lobby:
    def __init__(self):
        self.lanes = [
            LaneOnPaper(partial(Seeks, SIZES, lane_of), keys.SEEKS, partition=at) for at in range(3)
        ]
        self.rooms, self.asked = {}, 0
        self.letters_to_the_pool = 0
        self.in_the_post = []

    def home(self, uid):
        return self.lanes[int(uid[-1])]

    def ask(self, uid, kind, data=b"{}"):
        self.asked += 1
        self.home(uid).send(Ask(connection(uid), uid, uid, uid, kind, self.asked, data))

    def search(self, uid, game="duel"):
        self.ask(uid, "search", b'{"game":"%b"}' % game.encode())

    def challenge(self, uid, target):
        self.ask(uid, "challenge", self.home(target).items[target])

    def carry(self, choose=lambda count: 0):
        """Deliver one letter or receipt. False if there is none."""
        for lane in self.lanes:
            self.in_the_post += lane.mail
            lane.mail.clear()
        if not self.in_the_post:
            return False
        to, entry = self.in_the_post.pop(choose(len(self.in_the_post)))
        if to.service == keys.SEEKS:
            self.letters_to_the_pool += to.partition == 0 and entry[0] == "letter"
            lane, packed = self.lanes[to.partition], msgpack.packb([Entry.NEWEST, *entry])
        else:
            _, letter_id, _, (_, sender), (_, gid, players, *_) = entry
            self.rooms[gid] = [uid for uid, _ in players]
            lane, packed = self.lanes[sender], pack(Receipt(id=letter_id, accepted=True))
        lane.write(packed)
        lane.turn()
        return True

    def settle(self, seconds=0):
        while self.carry():
            pass
        if seconds:
            for lane in self.lanes:
                lane.wait(0.5)
            self.settle(seconds - 0.5)

    def outcomes(self, uid):
        frames = self.home(uid).frames.get(connection(uid), [])
        return [each["data"].get("error", each["type"]) for each in frames]

    @property
    def listed(self):
        return [each["uid"] for each in self.lanes[0].figures["seekers"]]


@pytest.fixture
def lobby():
    return Lobby()


def test_players_of_different_partitions_meet_in_the_order_they_came(lobby):
    for uid in "ann1", "bob2", "cat0":
        lobby.search(uid)
        lobby.settle()
    assert ([*lobby.rooms.values()], lobby.listed) == ([["ann1", "bob2"]], ["cat0"])
    assert lobby.outcomes("ann1") == lobby.outcomes("bob2") == ["search", "matched"]


def test_a_search_is_answered_once_it_is_listed(lobby):
    lobby.search("ann1")
    assert lobby.outcomes("ann1") == []
    lobby.settle()
    assert (lobby.outcomes("ann1"), lobby.listed) == (["search"], ["ann1"])


def test_a_busy_lane_spares_the_pool_and_strands_nobody(lobby):
    for number in range(201):
        lobby.search(f"p{number}-1")
    lobby.settle()
    assert len(lobby.rooms) == 100
    assert lobby.letters_to_the_pool <= 3 * LISTED_IN_A_BURST
    lobby.search("late2")
    lobby.settle(0.5)
    assert (len(lobby.rooms), lobby.listed) == (101, [])


def test_someone_who_cancels_as_they_are_grouped_costs_the_other_nothing(lobby):
    lobby.search("ann1")
    lobby.settle()
    lobby.search("bob2")
    lobby.carry()
    lobby.ask("bob2", "cancelsearch")
    lobby.settle()
    assert (lobby.rooms, lobby.listed, lobby.outcomes("ann1")) == ({}, ["ann1"], ["search"])


def test_of_two_challengers_one_wins_and_the_other_keeps_their_seek(lobby):
    lobby.search("ann1")
    lobby.search("abe0", "other")
    lobby.settle()
    lobby.challenge("bob2", "ann1")
    lobby.carry()
    lobby.challenge("abe0", "ann1")
    lobby.settle()
    assert ([*lobby.rooms.values()], lobby.listed) == ([["ann1", "bob2"]], ["abe0"])
    assert (lobby.outcomes("bob2"), lobby.outcomes("abe0")) == (
        ["challenge", "matched"],
        ["search", "not_found"],
    )


def test_two_who_challenge_each_other_play_once(lobby):
    lobby.search("ann1")
    lobby.search("bob2", "other")
    lobby.settle()
    lobby.challenge("bob2", "ann1")
    lobby.challenge("ann1", "bob2")
    lobby.settle()
    assert [*lobby.rooms.values()] == [["bob2", "ann1"]]
    assert lobby.outcomes("ann1")[-1] == lobby.outcomes("bob2")[-1] == "matched"


UIDS = st.sampled_from(["a0", "b0", "c1", "d1", "e2", "f2"])
STEPS = st.tuples(
    st.sampled_from([*SIZES, "cancel", "gone", "challenge", "crash", "lose", *["carry"] * 8]),
    UIDS,
    UIDS,
    st.integers(0, 9),
)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(STEPS, min_size=20, max_size=60))
def test_in_any_order_and_through_crashes_every_request_is_answered_and_nobody_is_stuck(steps):
    lobby = Lobby()
    for step, uid, other, number in steps:
        if step in SIZES:
            lobby.search(uid, step)
        elif step == "cancel":
            lobby.ask(uid, "cancelsearch")
        elif step == "gone":
            lobby.home(uid).send(Gone(connection(uid), uid, False))
        elif step == "challenge" and uid != other and other in lobby.home(other).items:
            lobby.challenge(uid, other)
        elif step == "crash":
            lobby.home(uid).fail_over()
        elif step == "lose":
            lobby.home(uid).mail.clear()
        else:
            lobby.carry(lambda count, number=number: number % count)
    lobby.settle(3)

    frames = [frame for lane in lobby.lanes for each in lane.frames.values() for frame in each]
    assert sorted(frame["id"] for frame in frames if "id" in frame) == [*range(1, lobby.asked + 1)]
    for lane in lobby.lanes:
        for name, heard in lane.frames.items():
            gids = [each["data"]["gid"] for each in heard if each["type"] == "matched"]
            assert len(set(gids)) == len(gids) and all(name[-2:] in lobby.rooms[gid] for gid in gids)
    assert sorted(lobby.listed) == sorted(uid for lane in lobby.lanes for uid in lane.items)
    games = [each["game"] for each in lobby.lanes[0].figures["seekers"]]
    assert all(games.count(game) < size.min for game, size in SIZES.items())
    assert not [
        name for lane in lobby.lanes for name in lane.progress if "posted:" in name or "homes:" in name
    ]


def test_a_group_stored_halfway_in_format_1_goes_on(lobby):
    """Of ann1, bob2 and cat0, the first is claimed. dan1 and eve2 await their room, and fay2 is listed."""
    for lane, stored in zip(lobby.lanes, msgpack.unpackb(SAMPLE.read_bytes()), strict=True):
        lane.progress, lane.items = stored
        lane.fail_over()
        lane.turn()
    lobby.settle()
    assert (sorted(lobby.rooms.values()), lobby.listed) == (
        [["ann1", "bob2", "cat0"], ["dan1", "eve2"]],
        ["fay2"],
    )
    assert {lobby.outcomes(uid)[-1] for room in lobby.rooms.values() for uid in room} == {"matched"}
