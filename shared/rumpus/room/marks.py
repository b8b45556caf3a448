"""Applying a marked request once, however often and however late it comes."""

from typing import Any, cast

from rumpus.messages import ErrorCode, Refused, Sentence
from rumpus.messages.marks import Mark
from rumpus.room.inputs import PlayerRequest
from rumpus.room.state import Person, RoomState, Sender

MOST_ABSENT_SENDERS = 32
"""How many of one person's senders are remembered, beyond those whose connections are in the room."""

_NOT_REMEMBERED = frozenset({"join", "room.peek"})
_TOO_OLD = Sentence("That request is too old for the room to remember. It was not applied now.")


def sender_of(state: RoomState, request: PlayerRequest) -> Sender | None:
    person = state.people.get(request.uid)
    return person.senders.get(request.mark.sender) if person and request.mark else None


def check_join(sender: Sender | None, mark: Mark) -> None:
    """A late `join` must not undo a `leave`."""
    if sender and mark.number < sender.number:
        raise Refused("stale", _TOO_OLD)


def enrol(person: Person, connection: str, mark: Mark) -> None:
    """Call it after `join`. A sender that was forgotten starts again above all that it has sent so far."""
    senders = person.senders
    sender = senders.pop(mark.sender, None) or Sender(
        mark.number, ("stale", _TOO_OLD.message), connection, False
    )
    for other in senders.values():
        if other.connection == connection:
            other.connection = ""
    sender.connection = connection
    sender.watching = connection in person.watching
    senders[mark.sender] = sender
    inside = {*person.connections, *person.watching}
    absent = [name for name, each in senders.items() if each.connection not in inside]
    for name in absent[:-MOST_ABSENT_SENDERS]:
        del senders[name]


def is_repeat(sender: Sender | None, mark: Mark) -> bool:
    """Whether this succeeded before. Raises the refusal that it got, or one for a mark that is too old."""
    if sender is None or mark.number < sender.number:
        raise Refused("stale", _TOO_OLD)
    if mark.number == sender.number and sender.refusal:
        error, kept = sender.refusal
        raise Refused(cast(ErrorCode, error), kept if isinstance(kept, str) else Sentence.from_wire(kept))
    return mark.number == sender.number


def remember(sender: Sender | None, request: PlayerRequest, refused: Refused | None) -> bool:
    """Note how a request ended. Returns false if there was nothing new to note."""
    mark = request.mark
    if sender is None or mark is None or mark.number <= sender.number or request.kind in _NOT_REMEMBERED:
        return False
    sender.number = mark.number
    sender.refusal = _as_kept(refused) if refused else None
    return True


def _as_kept(refused: Refused) -> tuple[str, str | dict[str, Any]]:
    sentence = refused.to_wire()
    return sentence.pop("error"), sentence if "template" in sentence else sentence["message"]
