from starter_package.game import Rules

from rumpus.testing import Playtest


def test_bots_play_whole_games():
    Playtest.play_games(Rules, games=10)


def test_banking_enough_wins():
    room = Playtest(Rules)
    room.join("ann", "bob")
    room.send("ann", "start")
    assert room.refusal("bob", "roll").error == "not_your_turn"
    room.game.pot = 30
    room.send("ann", "bank")
    assert [player["rank"] for player in room.results[0]["players"]] == [1, 2]


def test_a_stand_in_cannot_win():
    room = Playtest(Rules, matched=["ann", "bob"])
    room.join("ann", "bob")
    room.game.pot = 30
    room.send("ann", "leave")
    room.run_timer()
    assert room.view("bob")["winners"] == ["bob"]
