"""What comes down a gateway's channel."""

from collections.abc import Sequence

from rumpus.records import Record, Versioned

RESET = 0
"""An update with this number says that the owner does not know the link's incarnation."""


class Delivery(Record, gc=False):
    frame: bytes
    binary: bool
    connections: Sequence[str]


class PlaceChange(Record, gc=False):
    """A connection is now in, or out of, a room or a seek."""

    connection: str
    place: str
    inside: bool


class Cost(Record, gc=False):
    connection: str
    requests: float
    """How many ordinary requests the connection's last one counts as."""


class Update(Versioned, kw_only=True):
    """What one commit tells one gateway."""

    service: str = ""
    incarnation: int = 0
    number: int = RESET
    deliveries: list[Delivery] = []
    places: list[PlaceChange] = []
    costs: list[Cost] = []
    answered: list[str] = []
    """Connections that may now send their next request."""
    ping: bool = False
    """Whether the owner wants an entry at once, to show that the gateway lives."""
