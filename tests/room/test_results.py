"""Each round that ends has one result."""

import pytest

from rumpus.testing import Playtest
from rumpus_games.impostor import Impostor
from rumpus_games.minesweeper import Minesweeper
from rumpus_games.tictactoe import TicTacToe
from tests.support.nim import NimWithoutStandIns


def column(room, name):
    [result] = room.results
    return {player["uid"]: player[name] for player in result["players"]}


@pytest.mark.parametrize(
    ("uid", "kind", "data", "ranks"),
    [
        ("bob", "resign", {}, (1, 2)),
        ("ann", "leave", {}, (2, 1)),
        ("ann", "kick", {"target": "bob"}, (None, None)),
    ],
)
def test_tictactoe(uid, kind, data, ranks):
    room = Playtest(TicTacToe)
    room.join("ann", "bob")
    room.wait(3)
    room.send(uid, kind, **data)
    assert column(room, "rank") == dict(zip(("ann", "bob"), ranks, strict=True))
    assert room.results[0]["seconds"] == 3


def test_whoever_walks_out_comes_last_under_their_name():
    room = Playtest(NimWithoutStandIns)
    room.join("ann", "bob", "cat")
    room.send("ann", "start")
    room.send("cat", "leave")
    for uid in ["ann", "bob"] * 2 + ["ann"]:
        room.send(uid, "take", count=3)
    assert column(room, "rank") == {"ann": 1, "bob": 2, "cat": 3}
    assert (column(room, "left")["cat"], column(room, "name")["cat"]) == (True, "Cat")


def test_minesweeper_scores_those_who_opened_a_cell():
    room = Playtest(Minesweeper, properties={"xCount": 2, "yCount": 2, "mineCount": 3})
    room.join("ann", "bob")
    room.send("ann", "click", coordinates={"x": 0, "y": 0})
    assert (column(room, "score"), set(column(room, "rank").values())) == ({"ann": 0, "bob": None}, {None})


@pytest.mark.parametrize(
    ("changes", "scorers", "boards"),
    [
        ({}, 1, ["expert-alone"]),
        ({}, 2, ["expert-team"]),
        ({}, 0, []),
        ({"lives": 2}, 1, []),
        ({"mineCount": 9}, 1, []),
    ],
)
def test_which_of_minesweepers_boards_a_round_counts_for(changes, scorers, boards):
    properties = {"xCount": 30, "yCount": 16, "mineCount": 99, "lives": 1} | changes
    assert [each.name for each in Minesweeper.spec.leaderboards if each.counts(properties, scorers)] == boards


def test_an_impostor_who_gets_away_wins():
    room = Playtest(Impostor)
    room.join("ann", "bob", "cat", "dan")
    room.send("ann", "newround")
    room.send("ann", "reveal")
    [impostor] = room.view(None)["result"]["impostors"]
    assert column(room, "rank") == {uid: 1 if uid == impostor else 2 for uid in ("bob", "cat", "dan")}


@pytest.mark.parametrize(
    "given", [{"ranks": {"zed": 1}}, {"ranks": {"ann": 0}}, {"scores": {"ann": float("nan")}}]
)
def test_a_result_that_makes_no_sense_is_an_error(given):
    room = Playtest(TicTacToe)
    room.join("ann", "bob")
    with pytest.raises(ValueError, match=r"seat|rank|score"):
        room.table.end_round(**given)
