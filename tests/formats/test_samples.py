"""A sample of each format that `tests/release` has no whole folder for."""

from pathlib import Path

import msgspec
import pytest

from rumpus.game import Game, Refused, Seats, Spec
from rumpus.messages.marks import Mark
from rumpus.room import marks
from rumpus.room.state import (
    Account,
    Booking,
    Departure,
    Ownership,
    PendingSwitch,
    Person,
    RoomState,
    Round,
    Sender,
)
from rumpus.room.storage import snapshot
from rumpus_bus.settings import Settings
from rumpus_bus.stored.players import DeviceLinkPlayer, SignedIn
from rumpus_gateway.identity import Player, Tokens

HERE = Path(__file__).parent
ACCOUNT = Account("user-1", '{"tier": "gold"}')
SIGNED_IN = SignedIn(ACCOUNT, expires=1_800_000_000)


class Map(Game):
    spec = Spec(name="map", title="Map", seats=Seats(1, 4))
    marks: dict[tuple[int, int], str] = {}
    notes: object = None


def every_part():
    """The room that both samples hold."""
    ann = Person(
        "ann", "Ann", 0, seated=True, arrived=True, connections=["g1.4"], signed_in=ACCOUNT, party_place=1
    )
    ann.senders = {"/tab": Sender(number=7, refusal=("forbidden", "No."), connection="g1.4", watching=False)}
    return RoomState(
        "ABC234",
        people={
            "bob": Person("bob", "Bob", 1, departure=Departure(round=3, played=True, own_doing=True)),
            "cy": Person("cy", "", removed_unawares=True),
            "ann": ann,
        },
        round=Round(3, under_way=True, began=1_800_000_000, broken=True),
        ownership=Ownership("ann", rightful_owner="bob", abandoned=True),
        booking=Booking(until=1_800_000_600, rated=True),
        switch=PendingSwitch(game="tictactoe", to="DEF567", properties=b"{}", tries=2),
        came_from="XYZ789",
    )


@pytest.mark.parametrize("format", [2, 3])
def test_a_room_with_every_part_and_tagged_fields(format):
    stored = (HERE / f"room-v{format}.msgpack").read_bytes()
    state, game, _ = snapshot.load(stored, Map)
    assert snapshot.read(stored).format == format
    assert (game.marks, game.notes) == ({(1, 2): "x"}, (1, {2, 3}))
    assert (state.members["ann"].account, state.members["ann"].claims) == ("user-1", {"tier": "gold"})
    assert state == every_part()


def test_a_room_between_rounds_with_an_offer_to_restart():
    state, _, _ = snapshot.load((HERE / "room-v3-between-rounds.msgpack").read_bytes(), Map)
    expected = Round(2, id="r2", absent=["cy"], wins={"ann": 2, "bob": 0}, boards=["fastest"])
    expected.restarts = {"bob": b'{"round":2}'}
    assert state.round == expected


def test_the_token_of_a_studios_user():
    token = (HERE / "token-v2.txt").read_text().strip()
    assert Tokens("sample", Settings()).read(token) == Player("ann", "Ann", SIGNED_IN)


def test_the_device_link_of_a_studios_user():
    linked = DeviceLinkPlayer.unpack((HERE / "device-link-v2.msgpack").read_bytes())
    assert (linked.uid, linked.name, linked.signed_in) == ("ann", "Ann", SIGNED_IN)


def test_a_remembered_refusal_with_values():
    stored = b"\x94\x07\x92\xa7illegal\x83\xa7message\xa6Not 2."
    stored += b"\xa8template\xa8Not {n}.\xa6values\x81\xa1n\x02\xa4g1.4\xc2"
    with pytest.raises(Refused) as raised:
        marks.is_repeat(msgspec.msgpack.decode(stored, type=Sender), Mark("/tab", 7))
    assert raised.value.to_wire() == Refused("illegal", "Not {n}.", n=2).to_wire()
