"""The engine's own records, in a lane's `progress` hash."""

from msgspec import Raw, field

from rumpus.records import Stored, StoredPart
from rumpus_bus.keys import LaneId


class Peer(StoredPart):
    """A gateway that the lane has heard from."""

    incarnation: int
    received: int = 0
    """The number of its last entry."""
    sent: int = 0
    """The number of the last update for it."""
    heard: float = 0.0


class Begun(StoredPart):
    """The entry after the cursor. A restart of Redis can lose it, so its id is kept."""

    entry_id: bytes = b""
    applied: int = 0
    """How many of its commands have been applied."""


class Position(Stored, kw_only=True):
    cursor: bytes = b"0-0"
    """The id of the last entry that is wholly applied."""
    begun: Begun = field(default_factory=Begun)
    clock: float = 0.0
    peers: dict[str, Peer] = {}


class Posted(Stored, kw_only=True):
    """A letter that awaits its receipt."""

    NEWEST = 2
    format: int = 2
    to: LaneId
    deadline_ms: int
    """The receiver refuses a copy that is written after this time on Redis's clock."""
    give_up: float
    """The sender gives up at this time on its own lane's clock."""
    letter: Raw


class Seen(Stored, kw_only=True):
    """A letter that has been received."""

    deadline_ms: int
    accepted: bool
