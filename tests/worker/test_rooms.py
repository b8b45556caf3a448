"""A worker's rooms when rules fail, gateways die and formats change."""

import pytest

from rumpus.game import Disconnected, Game, Refused, Request, Seats, Spec, Timer, View
from rumpus.records import pack
from rumpus.room import party
from rumpus_bus.messages.commands import Ask, Gone, TurnedAway
from rumpus_bus.messages.entries import Receipt
from rumpus_bus.messages.letters import MakeRoom
from rumpus_bus.messages.updates import Cost
from rumpus_games.tictactoe import TicTacToe
from rumpus_worker.signposts import SIGNPOST_SECONDS
from tests.support.lane_on_paper import GATEWAY, OTHER_GATEWAY, connection, envelope, worker

GID = "K7M4QX"


class Add(Request):
    then: str = ""


class Tally(Game):
    spec = Spec(name="tally", title="Tally", seats=Seats(1, 9), requests=[Add], waits_for_players=False)
    count: int = 0

    def view(self, table, viewer):
        return View("play", count=self.count)

    def act(self, table, uid, request):
        self.count += 1
        if request.then == "raise":
            raise ZeroDivisionError
        if request.then == "refuse":
            raise Refused("illegal", "Too late.")
        if request.then == "timer":
            table.set_timer("trap", 1)
        if request.then == "work":
            table.charge(0.02)

    def react(self, table, event):
        if isinstance(event, Timer | Disconnected):
            self.count = -1
            raise ZeroDivisionError


class Renamed(Game):
    spec = Spec(name="tally", title="Tally", seats=Seats(1, 9), version=2, waits_for_players=False)
    total: int = 0

    def view(self, table, viewer):
        return View("play", count=self.total)

    @classmethod
    def upgrade(cls, fields, version):
        return {"total": fields["count"]}


@pytest.fixture
def lane():
    lane = worker(Tally)
    lane.ask("ann", "newgame", GID)
    lane.ask("ann", "join", GID)
    return lane


def count(lane, device="ann"):
    lane.ask(device, "join", GID)
    return lane.pushes(device, "state")[-1]["count"]


@pytest.mark.parametrize(("then", "error"), [("raise", "internal"), ("refuse", "illegal")])
def test_a_rule_that_fails_halfway_costs_only_its_own_request(lane, then, error):
    data = [b"{}", b'{"then": "%b"}' % then.encode(), b"{}"]
    lane.send(*(Ask(connection("ann"), "ann", "Ann", GID, "add", None, each) for each in data))
    assert [reply.get("error") for reply in lane.pushes("ann", "add")] == [None, error, None]
    lane.fail_over()
    assert count(lane) == 2


def test_rules_that_fail_on_timers_and_disconnections_neither_loop_nor_leak(lane):
    lane.ask("ann", "add", GID, then="timer")
    lane.wait(2)
    assert count(lane) == 1
    lane.send(Gone(connection("ann"), GID, by_server=False))
    lane.wait(601)
    assert (lane.items, lane.codes, lane.figures) == ({}, {}, {"rooms": 0, "playing": 0, "players": 0})


def test_deferred_work_is_billed_to_its_sender(lane):
    lane.ask("ann", "add", GID, then="work")
    assert Cost(connection("ann"), 20) in lane.updates[-1].costs


def test_a_game_upgrades_its_rooms_and_an_older_worker_leaves_them_alone(lane):
    lane.ask("ann", "add", GID)
    newer = worker(Renamed, items=lane.items)
    assert count(newer) == 1
    older = worker(Tally, items=newer.items)
    assert "newer version" in older.ask("ann", "join", GID)["message"]
    assert older.items == newer.items


def test_an_unreadable_room_stays_stored_and_stops_no_other(lane):
    again = worker(Tally, items=lane.items | {"BROKEN": b"\x91\x01"})
    assert count(again) == 0
    assert "BROKEN" in again.items


@pytest.fixture
def match():
    """Ann, whose move it is, is on a gateway of her own, and has half a second left."""
    lane = worker(TicTacToe)
    lane.write(envelope(MakeRoom(GID, [("ann", "A"), ("bob", "B")]), lane.redis_ms + 99))
    lane.ask("ann", "join", GID, gateway=OTHER_GATEWAY)
    lane.ask("bob", "join", GID)
    lane.wait(29.5, alive=(GATEWAY, OTHER_GATEWAY))
    return lane


def test_a_clock_runs_out_once_the_gateway_is_known_to_live(match):
    match.wait(0.5)
    assert match.pushes("bob", "gameover") == []
    assert any(update.ping for update in match.updates)
    match.send(gateway=OTHER_GATEWAY)
    assert match.pushes("bob", "gameover")[0]["reason"] == "timeout"


def test_nobody_loses_on_time_behind_a_gateway_that_has_died(match):
    match.wait(8)
    assert match.pushes("bob", "gameover") == []
    assert match.pushes("bob", "state")[-1]["clock"] == 30


def test_nobody_loses_on_time_behind_a_gateway_that_stalled(match):
    match.wait(4)
    match.send(gateway=OTHER_GATEWAY)
    assert match.pushes("bob", "gameover") == []
    assert match.pushes("bob", "state")[-1]["clock"] == 30


def test_a_move_written_before_the_deadline_counts_however_late_it_is_read(match):
    move = Ask(connection("ann", OTHER_GATEWAY), "ann", "A", GID, "move", 1, b'{"cell": 4}')
    match.write(match.entry([move], OTHER_GATEWAY))
    match.owned.batch.now += 2
    match.send()
    assert (len(match.pushes("bob", "moved")), match.pushes("bob", "gameover")) == (1, [])


def test_a_move_that_was_turned_away_starts_the_clock_afresh(match):
    match.send(TurnedAway(GID, "ann"), gateway=OTHER_GATEWAY)
    assert match.pushes("bob", "state")[-1]["clock"] == 30


def test_a_signpost_comes_down_and_a_failed_switch_leaves_the_party_where_it_is(lane):
    def answer(accepted):
        lane.write(pack(Receipt(id=lane.mail[-1][1][1], accepted=accepted)))
        lane.turn()

    lane.ask("ann", "room.switch", GID, game="other", to="NEXT")
    for _ in range(party.MOST_TRIES):
        answer(False)
    assert len(lane.pushes("ann", "room.failed")) == 1 and count(lane) == 0
    lane.ask("ann", "room.switch", GID, game="other", to="NEXT")
    answer(True)
    lane.fail_over()
    assert (lane.items, lane.codes) == ({}, {GID: ">NEXT"})
    lane.owned.batch.now += SIGNPOST_SECONDS
    lane.turn()
    assert lane.codes == {} and not any(name.startswith("note:") for name in lane.progress)
