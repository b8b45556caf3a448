"""What a gateway says to a lane. A place is a room's code, or in the lobby a player's uid."""

from rumpus.game.state import Account
from rumpus.messages.marks import Mark
from rumpus.records import Record


class Command(Record):
    """It travels with its tag first."""


class Ask(Command, tag="ask"):
    """A player's request. It is answered exactly once."""

    connection: str
    uid: str
    name: str
    place: str
    kind: str
    request_id: int | None
    data: bytes
    """JSON, whichever way it came."""
    mark: Mark | None = None
    redirected: bool = False
    """It named the room that the party came from."""
    account: Account | None = None


class Gone(Command, tag="gone"):
    connection: str
    place: str
    by_server: bool


class TurnedAway(Command, tag="turned_away"):
    """A player's request to their room could not be handed on, so their clock should not count it."""

    gid: str
    uid: str


class Renamed(Command, tag="renamed"):
    place: str
    uid: str
    name: str


class Online(Command, tag="online"):
    connection: str
    uid: str
