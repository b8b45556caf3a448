"""What a gateway says to a lane. A place is a room's code, or in the lobby a player's uid."""

from rumpus.messages.marks import Mark
from rumpus.records import Record
from rumpus.room.state import Account


class Command(Record):
    """One thing that a gateway tells a lane. It is packed with its tag first."""


class Ask(Command, tag="ask"):
    """A player's request. It is answered exactly once."""

    connection: str
    uid: str
    name: str
    place: str
    kind: str
    request_id: int | None
    data: bytes
    """The request's data as JSON, whichever encoding the client used."""
    mark: Mark | None = None
    redirected: bool = False
    """Whether the request named a room that its party has since left for this one."""
    account: Account | None = None


class Gone(Command, tag="gone"):
    """A connection has closed, or has left this place for another."""

    connection: str
    place: str
    by_server: bool


class TurnedAway(Command, tag="turned_away"):
    """A player's request to their room could not be handed on, so their clock should not count it."""

    gid: str
    uid: str


class Renamed(Command, tag="renamed"):
    """A player who is in this place has changed their name."""

    place: str
    uid: str
    name: str


class Online(Command, tag="online"):
    """A connection has logged in."""

    connection: str
    uid: str
