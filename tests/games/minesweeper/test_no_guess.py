from pathlib import Path
from random import Random

import pytest

from rumpus.testing import Playtest
from rumpus_games.minesweeper import Minesweeper, noguess
from rumpus_games.minesweeper.rules import MOST_WAITING_MOVES
from tests.games.minesweeper.boards import Seen, at, kinds, mines_of, room
from tests.games.minesweeper.logician import Logician
from tests.games.minesweeper.oracle import Oracle

EXPERT = {"xCount": 30, "yCount": 16, "mineCount": 99}


def logic_clears(width, height, mines, first):
    oracle, logician = Oracle(width, height, mines), Logician(width, height)
    safe = {first}
    while safe:
        for cell in safe:
            oracle.click(cell)
        safe = logician.safe_cells(oracle.opened)
    assert oracle.screen != "lost"
    return oracle.screen == "won"


def dealt(width, height, mine_count, seed, no_guess=True):
    random = Random(seed)
    first = random.randrange(width), random.randrange(height)
    test = room(xCount=width, yCount=height, mineCount=mine_count, noGuess=no_guess, seed=seed)
    test.send("ann", "click", **at(*first))
    test.wait(0)
    assert Seen(test.frames["ann"]).opened[first] == 0
    assert len(mines_of(test)) == mine_count
    return width, height, mines_of(test), first


@pytest.fixture
def searching(monkeypatch):
    """A room whose first click, at (5, 5), is still waiting for its board."""
    monkeypatch.setattr(noguess, "SLICE", 10_000)
    test = room("ann", "bob", **EXPERT, noGuess=True, lives=3)
    test.send("ann", "click", **at(5, 5))
    assert not test.frames
    return test


@pytest.mark.parametrize(
    ("width", "height", "mine_count", "boards"),
    [
        (9, 9, 10, 30),
        (16, 16, 40, 10),
        (30, 16, 99, 10),
        (4, 4, 4, 50),
        (9, 9, 20, 30),
        (4, 40, 40, 5),
        (40, 30, 300, 1),
    ],
)
def test_another_solver_clears_every_no_guess_board(width, height, mine_count, boards):
    for seed in range(boards):
        assert logic_clears(*dealt(width, height, mine_count, seed))


def test_that_solver_fails_on_ordinary_boards():
    assert not logic_clears(4, 2, {(3, 0)}, (0, 0))
    assert sum(logic_clears(*dealt(9, 9, 20, seed, no_guess=False)) for seed in range(20)) < 10


@pytest.mark.parametrize(("width", "height"), [(100, 100), (50, 50), (4, 100), (100, 4)])
def test_the_hardest_settings_get_a_board(width, height):
    dealt(width, height, noguess.most_mines(width, height), seed=0)


def test_moves_during_the_search_are_made_in_order_afterwards(searching):
    test = searching
    test.send("bob", "check", **at(29, 0), checkState=True)
    assert test.refusal("ann", "click", **at(29, 0)).error == "illegal"
    test.send("ann", "check", **at(29, 0), checkState=False)
    test.send("bob", "click", **at(29, 0))
    assert test.refusal("ann", "check", **at(29, 0), checkState=True).error == "illegal"
    assert test.refusal("ann", "check", **at(4, 4), checkState=True).error == "illegal"
    test.send("bob", "check", **at(29, 15), checkState=True)
    test.send("bob", "leave")
    test.join("cy")
    test.wait(0)

    oracle = Oracle(30, 16, mines_of(test), lives=3)
    oracle.click((5, 5))
    oracle.click((29, 0))
    for device in ("ann", "cy"):
        seen = Seen(test.frames[device])
        assert (seen.opened, seen.flags) == (oracle.opened, {(29, 15): "bob"})
        assert {(hit["x"], hit["y"]) for hit in seen.hits} == oracle.hits
    assert kinds(test.frames["cy"])[2:5] == ["opencells", "checkcell", "checkcell"]


def test_only_so_many_moves_wait(searching):
    for _ in range(MOST_WAITING_MOVES - 1):
        searching.send("bob", "chord", **at(0, 0))
    assert searching.refusal("bob", "chord", **at(0, 0)).error == "rate_limited"


def test_giving_up_stops_the_search(searching):
    searching.send("ann", "restart", abandon=True)
    searching.wait(1)
    assert kinds(searching.frames["bob"]) == ["join", "state", "gameinfo"]


def test_a_spent_budget_is_announced_and_deals_no_guessing_board(searching, monkeypatch):
    searching.send("bob", "check", **at(29, 15), checkState=True)
    with monkeypatch.context() as patch:
        patch.setattr(noguess, "MOST_SLICES", 2)
        searching.wait(1)
    assert kinds(searching.take("ann")) == ["dealfailed", "checkcell"]
    assert (mines_of(searching), searching.view("ann")["seconds"]) == (set(), None)
    searching.send("ann", "click", **at(0, 0))
    searching.wait(0)
    assert logic_clears(30, 16, mines_of(searching), (0, 0))


def test_a_search_stored_by_version_1_is_finished_by_another_worker():
    test = Playtest(Minesweeper, seed=1)
    test.restore((Path(__file__).parent / "search-v1.msgpack").read_bytes())
    test.wait(0)
    assert Seen(test.frames["ann"]).flags == {(29, 15): "bob"}
    assert logic_clears(30, 16, mines_of(test), (5, 5))
