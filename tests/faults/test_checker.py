"""Each kind of violation, in the smallest history that shows it."""

import itertools
import json

import pytest

from tests.faults.checker import LONGEST_WAIT_SECONDS, Checker
from tests.faults.history import Record

GID = "ROOM42"


class Player:
    """Writes one connection's side of a history."""

    def __init__(self, records, uid, game):
        self._records, self._game = records, game
        self._connection = len(records)
        self._ids = itertools.count(1)
        self.ask("login", {"uid": uid})

    def send(self, kind, **data):
        self.asked = {"type": kind, "id": next(self._ids)}
        self.add("sent", json.dumps(self.asked | {"data": data}))

    def answer(self, reply=(), seconds=0):
        self.add("got", json.dumps(self.asked | {"data": {"result": True} | dict(reply)}), seconds)

    def ask(self, kind, reply=(), **data):
        self.send(kind, **data)
        self.answer(reply)

    def push(self, kind, **data):
        self.add("got", json.dumps({"type": kind, "data": {"gid": GID} | data}))

    def add(self, what, detail, seconds=0):
        self._records.append(Record(seconds, self._connection, what, detail))

    def join(self, **state):
        self.ask("join", {"gid": GID, "game": self._game}, gid=GID)
        self.push("state", **{"round": 1} | state)


def board(text):
    return {"board": [None if mark == "." else mark for mark in text.ljust(9, ".")]}


class TicTacToePlayer(Player):
    def join(self, text="", **state):
        super().join(**board(text), marks={"ann": "X", "bob": "O"}, **state)

    def move(self, cell, **reply):
        self.ask("move", reply, gid=GID, round=1, cell=cell)

    def sees(self, *boards):
        for text in boards:
            self.push("moved", **board(text))


@pytest.fixture
def records():
    return []


@pytest.fixture
def connect(records):
    return lambda uid: TicTacToePlayer(records, uid, "tictactoe")


@pytest.fixture
def ann(connect):
    (player := connect("ann")).join()
    return player


@pytest.fixture
def bob(connect):
    (player := connect("bob")).join()
    return player


def broken(records):
    return {violation.guarantee for violation in Checker(records).violations}


def test_an_orderly_game_passes(records, ann, bob):
    ann.move(0)
    ann.sees("X")
    bob.sees("X")
    bob.move(1)
    bob.sees("XO")
    ann.sees("XO")
    ann.join("XO")
    assert broken(records) == set()
    assert Checker(records).tally["TicTacToe moves"] == 2


@pytest.mark.parametrize("afterwards", ["", "X"])
def test_a_request_cut_off_by_a_close_may_go_either_way(records, connect, ann, afterwards):
    ann.send("move", gid=GID, round=1, cell=0)
    ann.add("closed", "1012")
    connect("ann").join(afterwards)
    assert broken(records) == set()


def test_a_join_that_overlaps_a_move_may_miss_it(records, connect, ann):
    (late := connect("bob")).send("join", gid=GID)
    ann.move(0)
    ann.sees("X")
    late.answer({"gid": GID, "game": "tictactoe"})
    late.push("state", round=1, marks={}, **board(""))
    assert broken(records) == set()


def test_a_move_missing_from_a_later_join_is_lost(records, connect, ann):
    ann.move(0)
    ann.sees("X")
    connect("bob").join("")
    assert broken(records) == {"lost"}


def test_a_move_that_nobody_ever_sees_is_lost(records, ann):
    ann.move(0)
    assert broken(records) == {"lost"}


@pytest.mark.parametrize(("left", "expected"), [(False, {"lost"}), (True, set())])
def test_a_room_may_vanish_only_after_someone_leaves(records, connect, ann, left, expected):
    if left:
        ann.ask("leave", gid=GID)
    connect("bob").ask("join", {"result": False, "error": "not_found"}, gid=GID)
    assert broken(records) == expected


def test_a_move_refused_as_unavailable_must_never_show(records, ann):
    ann.move(0, result=False, error="unavailable")
    ann.sees("X")
    assert broken(records) == {"refused"}


def test_a_second_reply_means_twice(records, ann):
    ann.move(0)
    ann.sees("X")
    ann.answer({"result": False, "error": "not_your_turn"})
    assert broken(records) == {"twice"}


def test_one_deal_in_two_rounds_is_twice(records):
    master = Player(records, "ann", "impostor")
    undealt = {"result": None, "voted": [], "order": []}
    master.join(round=0, word=None, **undealt)
    master.ask("newround", gid=GID, words={"secret": "tea 7", "impostor": "coffee 7"})
    for round_ in (1, 2):
        master.push("state", round=round_, word="tea 7", **undealt)
    assert broken(records) == {"twice"}


def test_two_boards_that_fit_no_one_order(records, ann, bob):
    for cell in (0, 1):
        ann.send("move", gid=GID, round=1, cell=cell)
    ann.sees("X")
    bob.sees(".X")
    assert "order" in broken(records)


@pytest.mark.parametrize(("heard", "expected"), [("abc", set()), ("ac", {"order"}), ("abb", {"twice"})])
def test_chat_comes_to_all_alike(records, ann, bob, heard, expected):
    for text in "abc":
        ann.ask("chat", gid=GID, text=text)
        ann.push("said", text=text)
    for text in heard:
        bob.push("said", text=text)
    assert broken(records) == expected


def test_a_skipped_push_is_a_gap(records, ann, bob):
    ann.move(0)
    bob.move(1)
    bob.sees("XO")
    assert broken(records) == {"gap"}


def test_pushes_that_fall_short_of_the_whole_state_are_a_gap(records):
    player = Player(records, "ann", "minesweeper")
    for opened in ([], [{"x": 0, "y": 0, "tip": 1}]):
        player.join()
        player.push("opencells", cells=opened)
        player.push("gameinfo")
    assert broken(records) == {"gap"}


def test_a_board_that_was_dealt_again_is_lost(records):
    for tip in (1, 2):
        (player := Player(records, "ann", "minesweeper")).join()
        player.push("opencells", cells=[{"x": 0, "y": 0, "tip": tip}])
        player.push("gameinfo")
    assert broken(records) == {"lost"}


@pytest.mark.parametrize(
    ("kind", "reason"), [("gameover", "timeout"), ("playerleft", "timeout"), ("roomclosed", "master_left")]
)
def test_any_clock_that_runs_out_is_reported(records, ann, kind, reason):
    ann.push(kind, reason=reason)
    assert broken(records) == {"clock"}


@pytest.mark.parametrize(
    ("stalls", "expected"),
    [({37.7: 1.3, 40.01: 2.3}, set()), ({39: 2}, {"clock"}), ({36: 9, 50: 9}, {"clock"})],
)
def test_only_the_bots_own_stall_excuses_a_clock(records, ann, stalls, expected):
    ann.add("got", json.dumps({"type": "gameover", "data": {"gid": GID, "reason": "timeout"}}), seconds=40)
    records += [Record(end, None, "stall", str(length)) for end, length in stalls.items()]
    assert broken(records) == expected


def test_a_loss_on_time_while_away_is_reported(records, connect, ann):
    connect("bob").join(result={"reason": "timeout"})
    assert broken(records) == {"clock"}


def test_a_request_must_not_hang(records, ann):
    ann.send("games")
    ann.answer(seconds=LONGEST_WAIT_SECONDS + 1)
    assert broken(records) == {"protocol"}


def test_one_search_is_matched_once(records, ann):
    ann.ask("search", game="tictactoe")
    ann.push("matched", gid="FIRST")
    ann.push("matched", gid="SECOND")
    assert broken(records) == {"twice"}
