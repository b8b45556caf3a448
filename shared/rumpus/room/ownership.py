"""Keeping someone in charge of a private room. A hosted game looks after its own master."""

from rumpus.game import Refused
from rumpus.room.table import RoomTable

TIMER = "#owner"


def review(table: RoomTable) -> None:
    if table.matched or table.spec.hosted:
        return
    ownership, present = table.state.ownership, _present(table)
    if ownership.rightful_owner and ownership.rightful_owner in present:
        table.hand_over(ownership.rightful_owner)
    if ownership.abandoned and present and table.owner not in present:
        _lend(table, present[0], ownership.rightful_owner)
    if table.owner in present:
        ownership.abandoned = False
    if table.owner in present or not present:
        table.cancel_timer(TIMER)
    else:
        table.state.timers.setdefault(TIMER, table.now + table.settings.grace_seconds)


def stand_in(table: RoomTable) -> None:
    """The owner has been away too long."""
    if present := _present(table):
        _lend(table, present[0], table.state.ownership.rightful_owner or table.owner)


def note_departure(table: RoomTable, uid: str) -> None:
    """Someone who has left, or has been removed, has no claim."""
    ownership = table.state.ownership
    if uid == ownership.owner:
        ownership.abandoned = True
    if uid == ownership.rightful_owner:
        ownership.rightful_owner = None


def hand_over(table: RoomTable, target: str) -> None:
    if table.spec.hosted:
        raise Refused("illegal", "This game has its own way to change the host.")
    if target not in table.members:
        raise Refused("not_found", "That player is not in this room.")
    if target == table.owner:
        raise Refused("illegal", "You are the host already.")
    if target not in _present(table):
        raise Refused("illegal", "Choose a person who is here.")
    table.hand_over(target)


def _lend(table: RoomTable, uid: str, rightful_owner: str | None) -> None:
    """A hand-over that nobody chose leaves the earlier claim standing."""
    table.hand_over(uid)
    table.state.ownership.rightful_owner = rightful_owner


def _present(table: RoomTable) -> list[str]:
    """Returns the members who are connected, the longest seated first."""
    return [uid for uid, member in table.members.items() if member.connections]
