"""What one lane, or an operator, asks of another lane."""

from rumpus.records import Record
from rumpus.room.party import Party


class Letter(Record):
    """It travels with its tag first."""


class MakeRoom(Letter, tag="make_room"):
    """Seat these in a new matched room."""

    gid: str
    players: list[tuple[str, str]]
    """Each one's uid and name."""


class CloseRoom(Letter, tag="close_room"):
    gid: str


class MoveParty(Letter, tag="move_party"):
    """Make a private room for the people of another."""

    gid: str
    properties: bytes
    party: Party


class MakeRoomWith(MakeRoom, tag="make_room_with"):
    """A letter of its own, which a worker that would ignore the options refuses."""

    properties: bytes
