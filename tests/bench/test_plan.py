import pytest

from rumpus_ops.bench.plan import BenchError, Plan


def plan(**options):
    usual = {"url": "host", "game": "tictactoe", "players": 10, "room_size": None, "rate": None, "seconds": 1}
    return Plan.from_options(**usual | options)


@pytest.mark.parametrize(
    "typed", ["http://host:81", "host:81", " HTTP://Host:81/ \n", "http://host:81/r/ABCDEF#link=1"]
)
def test_an_address_is_read_as_people_paste_it(typed):
    assert plan(url=typed).url == "http://host:81"


@pytest.mark.parametrize("typed", ["TicTacToe", " tic-tac-toe ", "Tic tac toe"])
def test_a_game_is_read_as_people_type_it(typed):
    assert plan(game=typed).game == "tictactoe"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"url": ""}, "not a server's address"),
        ({"url": "ftp://host"}, "not a server's address"),
        ({"url": "host:port"}, "not a server's address"),
        ({"url": "my host"}, "not a server's address"),
        ({"game": "chess"}, "one of tictactoe, minesweeper, impostor"),
        ({"room_size": 3}, "must be 2 for tictactoe"),
        ({"game": "minesweeper", "room_size": 0}, "must be 1 to 100"),
        ({"game": "impostor", "players": 5}, "at least 6"),
        ({"rate": 0}, "--rate must be"),
        ({"rate": float("inf")}, "--rate must be"),
        ({"seconds": float("nan")}, "--seconds must be"),
    ],
)
def test_a_plan_that_cannot_run_says_why(options, complaint):
    with pytest.raises(BenchError, match=complaint):
        plan(**options)


def test_processes_share_whole_rooms_and_their_part_of_the_rate():
    shares = plan(players=11, rate=100).shares(2)
    assert [(share.rooms, share.rate) for share in shares] == [(3, 60), (2, 40)]


def test_no_process_is_started_without_a_room():
    assert [share.rooms for share in plan(players=4).shares(8)] == [1, 1]
