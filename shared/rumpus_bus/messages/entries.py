"""What goes up a lane's stream. Commands and letters stay packed, so an unknown one spoils no other."""

from msgspec import Raw, ValidationError

from rumpus.records import NewerFormat, Versioned, decoder_of
from rumpus_bus.keys import LaneId


class Entry(Versioned, kw_only=True):
    kind: str


class Commands(Entry, kw_only=True):
    """From a gateway. With none it is a heart."""

    kind: str = "commands"
    gateway: str
    incarnation: int
    number: int
    commands: list[Raw]


class Farewell(Commands, kw_only=True):
    """The gateway has nobody left in this lane. Its pulse would otherwise keep it there for ever."""

    kind: str = "farewell"


class Envelope(Entry, kw_only=True):
    kind: str = "letter"
    id: str
    deadline_ms: int
    """On Redis's clock."""
    sender: LaneId | None
    letter: Raw


class Receipt(Entry, kw_only=True):
    kind: str = "receipt"
    id: str
    accepted: bool


_KINDS: dict[str, type[Entry]] = {
    "commands": Commands,
    "farewell": Farewell,
    "letter": Envelope,
    "receipt": Receipt,
}
_read_commands = decoder_of(Commands)


def read_entry(packed: bytes) -> Entry:
    try:
        entry: Commands = _read_commands(packed)
        if entry.kind == "commands" and entry.format <= Commands.NEWEST:
            return entry
    except ValidationError:
        pass
    kind = Entry.unpack(packed).kind
    if kind not in _KINDS:
        raise NewerFormat(f"an entry is of the kind {kind!r}, which this release lacks")
    return _KINDS[kind].unpack(packed)
