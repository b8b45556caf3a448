"""A marked request is applied once, through any gateway and after any crash."""

import json
from dataclasses import replace

import pytest

from rumpus.game import Seats
from rumpus.messages.marks import Mark
from rumpus.room import marks
from rumpus.room.state import MOST_ABSENT
from rumpus.room.storage import snapshot
from rumpus_bus.messages.commands import Ask, Gone
from tests.support.lane_on_paper import GATEWAY, connection, worker
from tests.worker.test_rooms import GID, Tally, count


def send(lane, device, kind, number, sender="tab", **data):
    uid, asking = device.partition("/")[0], connection(device)
    lane.send(Ask(asking, uid, uid, GID, kind, 1, json.dumps(data).encode(), Mark(sender, number)))
    return next(frame for frame in lane.frames.pop(asking) if "id" in frame)["data"].get("error")


def members(lane):
    return list(snapshot.read(lane.items[GID]).state.members)


@pytest.fixture
def lane():
    lane = worker(Tally)
    lane.ask("ann", "newgame", GID)
    send(lane, "ann", "join", 0)
    return lane


@pytest.mark.parametrize(
    ("then", "error", "total"), [("", None, 1), ("refuse", "illegal", 0), ("raise", "internal", 0)]
)
def test_a_copy_gets_the_first_outcome_and_changes_nothing(lane, then, error, total):
    assert send(lane, "ann", "add", 1, then=then) == error
    lane.fail_over()
    send(lane, "ann/again", "join", 1)
    assert send(lane, "ann/again", "add", 1) == error
    assert count(lane) == total


def test_a_late_copy_from_a_frozen_gateway_is_recognised(lane):
    send(lane, "ann/again", "join", 1)
    assert [send(lane, "ann/again", "add", number) for number in (1, 2)] == [None, None]
    assert send(lane, "ann", "add", 1) == "stale"
    assert count(lane) == 2


def test_senders_and_players_count_apart(lane):
    send(lane, "ann/phone", "join", 0, sender="other")
    send(lane, "bob", "join", 0)
    for device, sender in ("ann", "tab"), ("ann/phone", "other"), ("bob", "tab"):
        send(lane, device, "add", 1, sender)
    assert count(lane) == 3


@pytest.mark.parametrize("first_copy_arrived", [True, False])
@pytest.mark.parametrize("joins_again", [True, False])
def test_a_resent_leave_leaves_the_player_out(lane, first_copy_arrived, joins_again):
    if first_copy_arrived:
        send(lane, "ann", "leave", 1)
    if joins_again:
        send(lane, "ann/again", "join", 1)
    assert send(lane, "ann/again", "leave", 1) is None
    assert send(lane, "ann/late", "join", 0) == "stale"
    assert members(lane) == []


def test_a_televisions_resent_leave_keeps_its_players_seat(lane):
    send(lane, "ann/tv", "join", 0, sender="tv", watch=True)
    assert send(lane, "ann/again", "leave", 1, sender="tv") is None
    assert members(lane) == ["ann"]


def test_what_is_kept_is_bounded_and_a_forgotten_mark_is_refused(lane):
    send(lane, "bob", "join", 0)
    send(lane, "bob", "add", 1)
    lane.send(Gone(connection("bob"), GID, by_server=False))
    for visit in range(2 * marks.MOST_ABSENT_SENDERS):
        send(lane, "bob/tv", "join", 0, sender=str(visit), watch=True)
    assert len(snapshot.read(lane.items[GID]).state.people["bob"].senders) == marks.MOST_ABSENT_SENDERS + 1
    assert send(lane, "bob/again", "add", 1) == "stale"
    send(lane, "bob/again", "join", 1)
    assert [send(lane, "bob/again", "add", number) for number in (1, 2)] == ["stale", None]
    assert send(lane, "ann", "add", 1) is None
    assert count(lane) == 3


def test_the_spectator_who_went_last_is_remembered_however_early_they_came(lane):
    send(lane, "tv", "join", 0, watch=True)
    for visitor in (f"fan{number}" for number in range(MOST_ABSENT["only watched"])):
        send(lane, visitor, "join", 0, watch=True)
        lane.send(Gone(connection(visitor), GID, by_server=False))
    send(lane, "tv", "chat", 1, text="Hello")
    lane.send(Gone(connection("tv"), GID, by_server=False))
    send(lane, "tv/again", "join", 1, watch=True)
    assert send(lane, "tv/again", "chat", 1, text="Hello") is None
    assert len(lane.pushes("ann", "said")) == 1


class Crowded(Tally):
    spec = replace(Tally.spec, seats=Seats(1, 100), auto_state=False)

    def react(self, table, event):
        pass


def test_a_crowd_that_loses_its_gateway_has_each_move_applied_once():
    lane, crowd = worker(Crowded), [f"player{number}" for number in range(60)]
    lane.ask(crowd[0], "newgame", GID)
    for uid in crowd:
        send(lane, uid, "join", 0)
        send(lane, uid, "add", 1)
    lane.owned.peers.expel(GATEWAY)
    lane.turn()
    lane.forget_numbers()
    for uid in crowd:
        send(lane, f"{uid}/again", "join", 1)
    assert [send(lane, f"{uid}/again", "add", 1) for uid in crowd] == [None] * 60
    assert count(lane) == 60
