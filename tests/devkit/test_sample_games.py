"""The starter and nim, when a player leaves or sits still. Liar's dice has tests of its own."""

import pytest

from examples.nim import Nim
from rumpus.testing import Playtest
from rumpus_ops.authoring.starter.starter_package.game import Rules as Starter

MOVE_SECONDS = 30


def matched(rules, *uids):
    room = Playtest(rules, matched=uids)
    room.join(*uids)
    return room


def ranks(room):
    return {player["uid"]: player["rank"] for player in room.results[0]["players"]}


def first(room):
    return [uid for uid, rank in ranks(room).items() if rank == 1]


@pytest.mark.parametrize(
    ("scores", "winners"), [({"bob": 4, "cy": 9}, ["cy"]), ({"bob": 9, "cy": 9}, ["bob", "cy"])]
)
def test_the_starter_names_the_best_who_stayed_when_a_stand_in_reaches_the_goal(scores, winners):
    room = matched(Starter, "ann", "bob", "cy")
    room.game.scores |= scores
    room.game.pot = 30
    room.send("ann", "leave")
    room.run_timer()
    assert first(room) == room.pushes("bob", "state")[-1]["winners"] == winners
    assert ranks(room)["ann"] == max(ranks(room).values())
    room.send("cy", "leave")
    assert room.view("bob")["winners"] == winners


def test_nim_gives_a_stand_ins_win_to_whoever_moved_before_it():
    room = matched(Nim, "ann", "bob", "cy")
    room.send("ann", "take", count=1)
    room.game.stones = 2
    room.send("bob", "leave")
    room.run_timer()
    assert ranks(room) == {"ann": 1, "cy": 2, "bob": 3}
    assert room.pushes("cy", "state")[-1]["winner"] == "ann"


@pytest.mark.parametrize("rules", [Starter, Nim])
def test_a_player_who_comes_back_wins_what_the_stand_in_began(rules):
    room = matched(rules, "ann", "bob")
    room.send("ann", "leave")
    room.join("ann")
    if rules is Nim:
        room.game.stones = 1
        room.send("ann", "take", count=1)
    else:
        room.game.pot = 30
        room.send("ann", "bank")
    assert ranks(room) == {"ann": 1, "bob": 2}


@pytest.mark.parametrize("rules", [Starter, Nim])
def test_a_bot_that_was_there_from_the_start_may_win(rules):
    room = Playtest(rules)
    room.join("ann")
    room.send("ann", "room.addbot", start=True)
    [bot] = set(room.table.players) - {"ann"}
    if rules is Nim:
        room.game.stones = 2
        room.send("ann", "take", count=1)
    else:
        room.game.turn, room.game.pot = bot, 30
    room.wait(5)
    assert first(room) == [bot]


@pytest.mark.parametrize("rules", [Starter, Nim])
def test_a_round_that_everyone_leaves_ends_with_no_winner(rules):
    room = matched(rules, "ann", "bob")
    room.join("eve", watch=True)
    room.send("ann", "leave")
    room.send("bob", "leave")
    assert first(room) == []
    assert room.view(None)["screen"] == "over"


@pytest.mark.parametrize("rules", [Starter, Nim])
def test_a_stranger_cannot_stall_a_turn_but_loses_none_to_an_outage(rules):
    room = matched(rules, "ann", "bob")
    room.wait(MOVE_SECONDS - 1)
    room.join("ann/phone")
    room.disconnect("bob", by_server=True)
    room.join("bob")
    room.wait(1)
    assert room.view(None)["turn"] == "bob"
    room.wait(MOVE_SECONDS - 1)
    room.disconnect("bob", by_server=True)
    room.join("bob")
    room.wait(MOVE_SECONDS - 1)
    assert room.view(None)["turn"] == "bob"
    room.wait(1)
    assert room.view(None)["turn"] == "ann"


@pytest.mark.parametrize("rules", [Starter, Nim])
def test_friends_have_no_clock(rules):
    room = Playtest(rules)
    room.join("ann", "bob")
    room.send("ann", "start")
    room.wait(3 * MOVE_SECONDS)
    assert room.view(None)["turn"] == "ann"


def test_nim_ends_though_nobody_moves():
    room = matched(Nim, "ann", "bob")
    room.wait(15 * MOVE_SECONDS)
    assert ranks(room) == {"ann": 1, "bob": 2}


def test_nim_starts_a_new_turn_when_the_mover_goes_with_no_stand_in():
    room = matched(Nim, "ann", "bob", "cy")
    room.send("bob", "leave")
    room.send("cy", "leave")
    room.wait(MOVE_SECONDS - 1)
    room.send("ann", "leave")
    assert room.timers["move"] == MOVE_SECONDS


def test_nims_bot_plays_whole_games():
    assert all(len(room.results) == 2 for room in Playtest.play_games(Nim, games=3))
