"""Applying a marked request once, however often and however late it comes."""

from rumpus.game import Refused
from rumpus.game.state import RoomState, Sender
from rumpus.messages.marks import Mark
from rumpus.messages.refusals import ErrorCode

MOST_ABSENT = 32
"""Senders remembered beyond those whose connections are in the room."""

_TOO_OLD: tuple[ErrorCode, str] = (
    "stale",
    "That request is too old for the room to remember. It was not applied now.",
)


def sender_of(state: RoomState, uid: str, mark: Mark) -> Sender | None:
    return state.extras.senders.get(f"{uid}{mark.sender}")


def check_join(state: RoomState, uid: str, mark: Mark) -> None:
    """A late `join` must not undo a `leave`."""
    if (known := sender_of(state, uid, mark)) and mark.number < known.number:
        raise Refused(*_TOO_OLD)


def enrol(state: RoomState, connection: str, uid: str, mark: Mark) -> None:
    """After `join`. A sender that was forgotten starts again above all that it has sent so far."""
    senders, key = state.extras.senders, f"{uid}{mark.sender}"
    sender = senders[key] = senders.pop(key, Sender(mark.number, _TOO_OLD, connection, False))
    for other in [name for name, each in senders.items() if each.connection == connection and name != key]:
        senders[other].connection = ""
    sender.connection, sender.watching = connection, connection in state.watchers
    inside = set(state.connections())
    for name in [name for name, each in senders.items() if each.connection not in inside][:-MOST_ABSENT]:
        del senders[name]


def is_repeat(sender: Sender | None, mark: Mark) -> bool:
    """Whether this succeeded before. Raises the refusal that it got, or one for a mark that is too old."""
    if sender is None or mark.number < sender.number:
        raise Refused(*_TOO_OLD)
    if mark.number == sender.number and sender.refusal:
        raise Refused(*sender.refusal)
    return mark.number == sender.number


def remember(sender: Sender | None, mark: Mark, refused: Refused | None) -> bool:
    """False if there was nothing new to remember."""
    if sender is None or mark.number <= sender.number:
        return False
    sender.number, sender.refusal = mark.number, (refused.error, refused.message) if refused else None
    return True
