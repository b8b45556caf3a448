"""People come and go, and whoever is there can always play on."""

from contextlib import suppress

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from examples.nim import Nim
from rumpus.game import Refused
from rumpus.testing import Playtest
from rumpus_games.impostor import Impostor
from rumpus_games.minesweeper import Minesweeper
from rumpus_games.tictactoe import TicTacToe
from tests.support.nim import NimWithoutStandIns

GRACE = 30


def table(rules=Nim, *guests, **options):
    room = Playtest(rules, **options)
    room.join("ann", *guests)
    return room


def people(room, viewer=None):
    return {each["uid"]: each for each in room.view(viewer)["$room"]["people"]}


@pytest.mark.parametrize("rules", [Nim, Minesweeper])
def test_the_longest_seated_stands_in_and_the_creator_gets_the_room_back(rules):
    room = table(rules, "bob", "cat")
    room.disconnect("ann")
    room.wait(GRACE - 1)
    assert room.table.owner == "ann"
    room.wait(1)
    assert room.pushes("cat", "state")[-1]["owner"] == "bob"
    room.send("bob", "leave")
    assert room.table.owner == "cat"
    room.join("ann")
    assert room.pushes("cat", "state")[-1]["owner"] == "ann"


def test_an_owner_who_leaves_or_hands_over_does_not_get_it_back():
    room = table(Nim, "bob", "cat")
    assert room.refusal("bob", "room.handover", target="bob").error == "forbidden"
    room.send("ann", "room.handover", target="cat")
    room.send("cat", "leave")
    room.join("cat")
    assert room.table.owner == "ann"


def test_a_room_that_its_owner_left_empty_goes_to_the_next_to_come():
    room = table()
    room.send("ann", "leave")
    room.join("bob")
    assert room.table.owner == "bob"


def test_a_hosted_game_keeps_its_master():
    room = table(Impostor, "bob")
    assert room.refusal("ann", "room.handover", target="bob").error == "illegal"
    room.disconnect("ann")
    room.wait(2 * GRACE)
    assert room.table.owner == "ann"


def test_a_removal_is_no_win():
    room = table(TicTacToe, "bob")
    room.send("ann", "kick", target="bob")
    assert room.view("ann")["result"] == {"winner": None, "line": None, "reason": "removed"}


def test_a_full_table_waits_for_a_player_who_is_away():
    room = table(TicTacToe)
    room.disconnect("ann")
    room.join("bob")
    room.wait(10 * GRACE)
    assert room.table.round == 0
    room.join("ann")
    assert (room.table.round, room.table.owner) == (1, "ann")


def test_a_lock_keeps_out_newcomers_only():
    room = table(Minesweeper, "bob")
    room.send("ann", "lock", locked=True)
    room.disconnect("bob")
    room.wait(2 * GRACE)
    room.join("bob")
    assert room.refusal("cat", "join").error == "forbidden"


def test_one_removed_while_away_is_told_once_and_may_then_return():
    room = table(Nim, "bob")
    room.send("ann", "lock", locked=True)
    room.disconnect("bob")
    room.send("ann", "kick", target="bob", ban=False)
    assert "removed" in room.refusal("bob", "join").message
    room.join("bob")


def test_one_who_returns_late_sits_down_again_and_a_bot_waits():
    room = table(TicTacToe, "bob")
    room.disconnect("bob")
    room.wait(GRACE)
    room.join("bob")
    assert "restart" in room.pushes("ann", "state")[-1]["actions"]
    alone = table(TicTacToe, properties={"bot": "easy"})
    alone.disconnect("ann")
    alone.wait(10 * GRACE)
    assert alone.table.under_way and [each["bot"] for each in people(alone).values()] == [True, False]


def test_seats_last_and_names_are_remembered():
    room = table(Minesweeper, "bob", "cat")
    room.join("eve", watch=True)
    room.rename("bob", "Robert")
    room.send("bob", "leave")
    room.join("dan")
    assert people(room)["bob"]["name"] == "Robert"
    room.join("bob")
    seats = {uid: (each["seat"], each["watching"]) for uid, each in people(room, "dan").items()}
    assert seats == {
        "ann": (1, False),
        "bob": (2, False),
        "cat": (3, False),
        "dan": (4, False),
        "eve": (None, True),
    }


def test_a_peek_says_whether_there_is_a_seat():
    room = table(Nim, "bob")
    assert [room.send(uid, "room.peek")["seat"] for uid in ("bob", "cat")] == ["held", "free"]
    room.send("ann", "start")
    assert room.send("cat", "room.peek")["seat"] == "none"


anyone = st.sampled_from(["ann", "bob", "cat", "dan", "eve"])


class AnyEvening(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.room = Playtest(NimWithoutStandIns)
        self.seats = {}

    def attempt(self, uid, kind, **data):
        with suppress(Refused):
            self.room.send(uid, kind, **data)

    @rule(uid=anyone, watch=st.sampled_from([False, False, False, True]))
    def join(self, uid, watch):
        self.attempt(uid, "join", watch=watch)

    @rule(uid=anyone)
    def drop(self, uid):
        with suppress(Refused):
            self.room.disconnect(uid)

    @rule(uid=anyone, kind=st.sampled_from(["leave", "start", "restart"]))
    def ask(self, uid, kind):
        self.attempt(uid, kind)

    @rule(uid=anyone, ban=st.booleans())
    def kick(self, uid, ban):
        self.attempt(self.room.table.owner, "kick", target=uid, ban=ban)

    @rule(locked=st.booleans())
    def lock(self, locked):
        self.attempt(self.room.table.owner, "lock", locked=locked)

    @rule(heir=anyone)
    def hand_over(self, heir):
        self.attempt(self.room.table.owner, "room.handover", target=heir)

    @rule(seconds=st.sampled_from([1, GRACE - 1, GRACE]))
    def wait(self, seconds):
        self.room.wait(seconds)

    @invariant()
    def seats_last(self):
        for uid, each in people(self.room).items():
            assert not each["seat"] or self.seats.setdefault(uid, each["seat"]) == each["seat"]

    @invariant()
    def those_who_stay_can_play_on(self):
        later = Playtest(NimWithoutStandIns)
        later.restore(self.room.stored())
        later.now = self.room.now
        later.wait(GRACE)
        here = [uid for uid, member in later.table.members.items() if member.connected]
        if here and not self.room.closed:
            assert later.table.owner in here
            offered = {action for uid in here for action in later.view(uid)["actions"]}
            assert len(here) < 2 or offered & {"start", "restart", "take"}


TestAnyEvening = AnyEvening.TestCase
TestAnyEvening.settings = settings(derandomize=True, max_examples=60, stateful_step_count=30, deadline=None)
