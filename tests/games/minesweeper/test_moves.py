import pytest

from tests.games.minesweeper.boards import Seen, at, drawn, kinds, mines_of, room
from tests.games.minesweeper.oracle import neighbours

FIELD = """
    ...*.
    .....
    ...*.
    *....
"""


def shown(test, device="ann"):
    return Seen(test.frames[device]).rows(5, 4)


def test_a_zero_opens_its_area_for_everyone():
    test = drawn(FIELD, "ann", "bob")
    test.send("ann", "click", **at(0, 0))
    assert shown(test, "bob") == [
        "..1##",
        "..2##",
        "111##",
        "#####",
    ]


def test_an_opening_area_removes_the_flags_in_it():
    test = drawn(FIELD)
    test.send("ann", "check", **at(1, 1), checkState=True)
    test.take("ann")
    test.send("ann", "click", **at(0, 0))
    opened, unflagged = test.take("ann")
    assert {"x": 1, "y": 1, "tip": 0} in opened["data"]["cells"]
    assert unflagged["type"] == "checkcell"
    assert (unflagged["data"]["checkState"], unflagged["data"]["cells"]) == (False, {"x": 1, "y": 1})


def test_two_players_on_one_cell_change_it_once():
    test = drawn(FIELD, "ann", "bob")
    for player in ("ann", "bob"):
        test.send(player, "click", **at(2, 0))
        test.send(player, "check", **at(3, 0), checkState=True)
        test.send(player, "check", **at(4, 0), checkState=False)
    assert kinds(test.frames["bob"]) == ["opencells", "checkcell"]
    assert Seen(test.frames["bob"]).flags == {(3, 0): "ann"}
    assert test.refusal("bob", "click", **at(3, 0)).error == "illegal"
    assert test.refusal("bob", "check", **at(2, 0), checkState=True).error == "illegal"
    assert test.refusal("bob", "check", **at(2, 0), checkState=False).error == "illegal"


def test_a_chord_needs_just_as_many_flags_as_its_number():
    test = drawn(FIELD)
    test.send("ann", "click", **at(2, 0))
    test.send("ann", "chord", **at(2, 0))
    test.send("ann", "chord", **at(0, 0))
    for x, y in [(3, 0), (3, 1)]:
        test.send("ann", "check", **at(x, y), checkState=True)
    test.send("ann", "chord", **at(2, 0))
    assert shown(test) == ["##1F#", "###F#", "#####", "#####"]
    test.send("ann", "check", **at(3, 1), checkState=False)
    test.send("ann", "chord", **at(2, 0))
    assert shown(test) == ["..1F#", "..22#", "111##", "#####"]


def test_a_loss_lists_every_mine_and_says_who_did_what():
    test = drawn(FIELD, "ann", "bob", "cy")
    test.send("ann", "click", **at(0, 0))
    test.send("bob", "check", **at(3, 1), checkState=True)
    test.send("bob", "check", **at(0, 3), checkState=True)
    test.send("bob", "leave")
    test.wait(4)
    test.take("ann")
    test.send("cy", "click", **at(3, 2))
    end, state = test.take("ann")
    assert end == {
        "type": "endgame",
        "data": {"gid": "TRY234", "result": False, "mine": [[3, 2], [3, 0], [0, 3]]},
    }
    assert state["data"]["screen"] == "lost"
    assert state["data"]["summary"] == {
        "seconds": 4,
        "bbbv": 9,
        "bbbvDone": 1,
        "bbbvPerSecond": 0.25,
        "hitBy": "cy",
        "wrongFlags": 1,
        "players": [
            {"uid": "ann", "name": "Ann", "opened": 9, "hits": 0, "wrongFlags": 0},
            {"uid": "bob", "name": "Bob", "opened": 0, "hits": 0, "wrongFlags": 1},
            {"uid": "cy", "name": "Cy", "opened": 0, "hits": 1, "wrongFlags": 0},
        ],
    }
    assert test.refusal("ann", "click", **at(4, 0)).error == "illegal"


def test_a_spare_life_turns_the_mine_into_a_flag_that_stays():
    test = drawn(FIELD, lives=2)
    test.send("ann", "click", **at(3, 0))
    assert test.pushes("ann", "minehit") == [{"gid": "TRY234", "x": 3, "y": 0, "uid": "ann", "lives": 1}]
    assert test.refusal("ann", "click", **at(3, 0)).error == "illegal"
    assert test.refusal("ann", "check", **at(3, 0), checkState=False).error == "illegal"
    test.send("ann", "click", **at(4, 0))
    test.send("ann", "chord", **at(4, 0))
    assert shown(test) == ["###!1", "###22", "#####", "#####"]
    test.take("ann")
    test.send("ann", "click", **at(0, 3))
    assert kinds(test.frames["ann"]) == ["endgame", "state"]
    assert test.pushes("ann", "endgame")[0]["mine"] == [[0, 3], [3, 0], [3, 2]]


@pytest.mark.parametrize(("picture", "bbbv"), [("... .*. ...", 8), ("*.. ... ...", 1)])
def test_a_win_reports_the_known_3bv(picture, bbbv):
    test = drawn(picture)
    safe = sorted({(x, y) for x in range(3) for y in range(3)} - mines_of(test), reverse=True)
    for cell in safe[:bbbv]:
        test.wait(0.5)
        test.send("ann", "click", **at(*cell))
    assert test.pushes("ann", "endgame") == [{"gid": "TRY234", "result": True}]
    summary = test.view("ann")["summary"]
    assert (summary["bbbv"], summary["bbbvDone"], summary["bbbvPerSecond"]) == (bbbv, bbbv, 2)


def test_the_timer_starts_with_the_first_click_and_stops_at_the_end():
    test = room(xCount=30, yCount=16, mineCount=99)
    test.send("ann", "check", **at(0, 0), checkState=True)
    test.wait(10)
    assert test.view("ann")["seconds"] is None
    test.send("ann", "click", **at(5, 5))
    test.wait(3)
    assert test.view("ann")["seconds"] == 3
    test.send("ann", "click", **at(*max(mines_of(test))))
    test.wait(3)
    assert test.view("ann")["seconds"] == 3


@pytest.mark.parametrize(("first", "mine_count"), [((2, 2), 16), ((0, 0), 21), ((0, 2), 19)])
def test_the_first_click_spares_its_neighbours_while_there_is_room(first, mine_count):
    test = room(xCount=5, yCount=5, mineCount=mine_count)
    test.send("ann", "click", **at(*first))
    assert Seen(test.frames["ann"]).opened.keys() == {first} | neighbours(first, 5, 5)
    test = room(xCount=5, yCount=5, mineCount=mine_count + 1)
    test.send("ann", "click", **at(*first))
    assert Seen(test.frames["ann"]).opened.keys() == {first}


@pytest.mark.parametrize(("mine_count", "opened"), [(9999, 1), (1, 9999)])
def test_the_densest_and_the_emptiest_board_are_won_by_one_click(mine_count, opened):
    test = room(xCount=100, yCount=100, mineCount=mine_count)
    test.send("ann", "click", **at(50, 50))
    seen = Seen(test.frames["ann"])
    assert (len(seen.opened), seen.end["result"]) == (opened, True)
    assert test.view("ann")["summary"]["bbbvPerSecond"] is None


@pytest.mark.parametrize("cell", [(-1, 0), (5, 0), (0, 4), (0, -1), (10**30, 0)])
@pytest.mark.parametrize("kind", ["click", "check", "chord"])
def test_a_cell_off_the_board_is_refused_with_the_range(kind, cell):
    refused = drawn(FIELD).refusal("ann", kind, **at(*cell), checkState=True)
    assert refused.error == "invalid"
    assert "x must be from 0 to 4, and y from 0 to 3" in refused.message


@pytest.mark.parametrize("coordinates", [None, [1, 1], {"x": 1}, {"x": True, "y": 1}, {"x": "1", "y": 1.5}])
def test_malformed_coordinates_are_invalid(coordinates):
    assert drawn(FIELD).refusal("ann", "click", coordinates=coordinates).error == "invalid"
