"""A sample of each second format. `tests/release` has the first ones, as the first release writes them."""

from pathlib import Path

from rumpus.game import Game, Seats, Spec
from rumpus.game.state import Account, Booking, Enrolled, Extras, PendingSwitch, Sender
from rumpus.room import snapshot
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


def test_a_room_with_every_extra_and_tagged_fields():
    state, game = snapshot.load((HERE / "room-v2.msgpack").read_bytes(), Map)
    assert (game.marks, game.notes) == ({(1, 2): "x"}, (1, {2, 3}))
    assert (state.round, state.members["ann"].account, state.members["ann"].claims) == (
        3,
        "user-1",
        {"tier": "gold"},
    )
    assert state.extras == Extras(
        broken=True,
        senders={
            "ann/tab": Sender(number=7, refusal=("forbidden", "No."), connection="g1.4", watching=False)
        },
        roll={"ann": Enrolled(seat=0, name="Ann"), "bob": Enrolled(seat=1, name="Bob")},
        unused=["g1.4"],
        rightful_owner="bob",
        abandoned=True,
        removed_unawares=["cy"],
        party=["ann"],
        came_from="XYZ789",
        switch=PendingSwitch(game="tictactoe", to="DEF567", properties=b"{}", tries=2),
        accounts={"ann": ACCOUNT},
        booking=Booking(until=1_800_000_600, rated=True),
        round_began=1_800_000_000,
        gone_from_round={"bob": True},
    )


def test_the_token_of_a_studios_user():
    token = (HERE / "token-v2.txt").read_text().strip()
    assert Tokens("sample", Settings()).read(token) == Player("ann", "Ann", SIGNED_IN)


def test_the_device_link_of_a_studios_user():
    linked = DeviceLinkPlayer.unpack((HERE / "device-link-v2.msgpack").read_bytes())
    assert (linked.uid, linked.name, linked.signed_in) == ("ann", "Ann", SIGNED_IN)
