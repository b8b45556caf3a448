"""A party's way from one game's worker to another's, and rooms that cannot be read meanwhile."""

from dataclasses import replace

import msgpack
import pytest

from rumpus.game import Created
from rumpus.records import pack
from rumpus.room import party
from rumpus_bus.messages.commands import Ask, Gone
from rumpus_bus.messages.entries import Entry, Receipt
from rumpus_games.impostor import Impostor
from rumpus_games.minesweeper import Minesweeper
from rumpus_games.tictactoe import TicTacToe
from tests.support.lane_on_paper import GATEWAY, connection, worker
from tests.worker.test_rooms import GID, Tally


class Lounge(Tally):
    def react(self, table, event):
        pass


class Later(Lounge):
    """Its rooms are unreadable to `Lounge`."""

    spec = replace(Lounge.spec, version=2)


def party_in(rules, *uids):
    lane = worker(rules)
    lane.ask(uids[0], "newgame", GID)
    for uid in uids:
        lane.ask(uid, "join", GID)
    return lane


def switch(lane, owner, gid, rules, to, properties=None):
    """Returns the lane of the party's new room."""
    assert lane.ask(owner, "room.switch", gid, game=rules.spec.name, to=to, properties=properties or {})[
        "result"
    ]
    _, envelope = lane.mail[-1]
    new = worker(rules)
    new.redis_ms = lane.redis_ms
    new.write(msgpack.packb([Entry.NEWEST, *envelope]))
    new.turn()
    return new


def owner_seen_by(lane, uid):
    return lane.pushes(uid, "state")[-1]["owner"]


def test_the_first_round_after_a_switch_has_its_length():
    board = {"xCount": 5, "yCount": 5, "mineCount": 1}
    lane = switch(party_in(Lounge, "ann"), "ann", GID, Minesweeper, "NEXT", board)
    lane.ask("ann", "join", "NEXT")
    lane.wait(3)
    for cell in range(25):
        lane.ask("ann", "click", "NEXT", coordinates={"x": cell % 5, "y": cell // 5})
    _, _, _, _, _, _, started, ended, *_ = msgpack.unpackb(lane.results[0])
    assert ended - started == pytest.approx(3, abs=0.01)


@pytest.fixture
def stand_in():
    """Ann is away, and Bob has the room for her."""
    lane = party_in(Lounge, "ann", "bob", "cy")
    lane.send(Gone(connection("ann"), GID, by_server=False))
    lane.wait(31)
    assert owner_seen_by(lane, "bob") == "bob"
    return lane


@pytest.mark.parametrize(("hands_over", "owner"), [(False, "ann"), (True, "cy")])
def test_a_masters_hand_over_by_choice_ends_the_first_hosts_claim(stand_in, hands_over, owner):
    lane = switch(stand_in, "bob", GID, Impostor, "SECOND")
    for uid in "bob", "cy", "ann":
        lane.ask(uid, "join", "SECOND")
    if hands_over:
        assert lane.ask("bob", "handover", "SECOND", target="cy")["result"]
    lane = switch(lane, owner_seen_by(lane, "cy"), "SECOND", Lounge, "THIRD")
    for uid in "bob", "cy", "ann":
        lane.ask(uid, "join", "THIRD")
    assert owner_seen_by(lane, "ann") == owner


def test_a_hand_over_by_choice_in_any_room_ends_that_claim(stand_in):
    stand_in.ask("bob", "room.handover", GID, target="cy")
    stand_in.ask("ann", "join", GID)
    assert owner_seen_by(stand_in, "ann") == "cy"


def test_a_party_keeps_its_order_for_seats_through_a_missed_one():
    lane = switch(party_in(Lounge, "ann", "bob", "cy", "dee"), "ann", GID, TicTacToe, "SECOND")
    for uid in "ann", "cy", "dee":
        lane.ask(uid, "join", "SECOND")
    lane.wait(16)
    lane.ask("bob", "join", "SECOND", watch=True)
    lane = switch(lane, "ann", "SECOND", TicTacToe, "THIRD")
    lane.ask("ann", "join", "THIRD")
    assert [each["uid"] for each in lane.pushes("ann", "state")[-1]["players"]] == ["ann", "bob"]


def test_a_party_does_not_move_into_a_room_that_closes_as_it_is_made():
    class Shut(Lounge):
        def react(self, table, event):
            if isinstance(event, Created):
                table.close()

    lane = switch(party_in(Lounge, "ann"), "ann", GID, Shut, "NEXT")
    [(_, (_, _, accepted, _))] = lane.mail
    assert (accepted, lane.items) == (False, {})


def taken_over(lane, rules):
    new = worker(rules, items=lane.items, progress=lane.progress)
    new.redis_ms, new._numbers = lane.redis_ms, lane._numbers
    new.send()
    return new


def test_a_room_that_could_not_be_read_drops_only_the_connection_that_went():
    lane = worker(Later)
    lane.ask("ann", "newgame", GID)
    lane.send(
        *(
            Ask(f"{GATEWAY}j{number}", uid, uid, GID, "join", 1, b"{}")
            for number, uid in [(1, "ann"), (10, "bob")]
        )
    )
    lane = taken_over(lane, Lounge)
    lane.send(Gone(f"{GATEWAY}j1", GID, by_server=False))
    lane = taken_over(lane, Later)
    lane.ask("cy", "join", GID)
    players = lane.pushes("cy", "state")[-1]["players"]
    assert {each["uid"]: each["connected"] for each in players} == {"ann": False, "bob": True, "cy": True}


def test_a_switch_that_fails_while_its_room_cannot_be_read_is_taken_up_when_it_can():
    lane = party_in(Later, "ann")
    lane.ask("ann", "room.switch", GID, game="other", to="NEXT")
    _, (_, letter_id, *_) = lane.mail[-1]
    lane = taken_over(lane, Lounge)
    lane.write(pack(Receipt(id=letter_id, accepted=False)))
    lane.turn()
    lane = taken_over(lane, Later)
    assert lane.pushes("ann", "room.failed") == []
    for _ in range(party.MOST_TRIES - 1):
        lane.write(pack(Receipt(id=lane.mail[-1][1][1], accepted=False)))
        lane.turn()
    assert len(lane.pushes("ann", "room.failed")) == 1
    assert lane.ask("ann", "lock", GID, locked=True)["result"]


def test_a_signpost_does_not_keep_its_lane_writing():
    lane = party_in(Lounge, "ann")
    lane.ask("ann", "room.switch", GID, game="other", to="NEXT")
    lane.write(pack(Receipt(id=lane.mail[-1][1][1], accepted=True)))
    lane.wait(20, alive=())
    before = lane.commits
    lane.wait(3600, alive=())
    assert lane.codes == {GID: ">NEXT"}
    assert 0 < lane.commits - before < 10
