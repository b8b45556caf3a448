"""What one lane, or an operator, asks of another lane."""

from rumpus.records import Record
from rumpus.room.booking import Reservation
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


class MakePartyRoom(Letter, tag="move_party"):
    """Make a private room for the people of another."""

    gid: str
    properties: bytes
    party: Party


class MakeRoomWith(MakeRoom, tag="make_room_with"):
    """A letter of its own, which a worker that would ignore the options refuses."""

    properties: bytes


class Inquiry(Letter):
    """One whose sender is no lane, and listens on a channel of the room's partition."""

    gid: str
    channel: str


class BookRoom(Inquiry, tag="book_room"):
    """Answered with nothing if the room could not be made."""

    properties: bytes
    reservation: Reservation


class DescribeRoom(Inquiry, tag="describe_room"):
    """Answered with a spectator's `state` frame, or with nothing."""
