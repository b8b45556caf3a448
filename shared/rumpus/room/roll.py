"""Everyone's lasting seat number, the names of those who have left, and who watches."""

from typing import Any

from rumpus.game import Member
from rumpus.game.state import Enrolled, RoomState

MOST_FORMER = 100


def complete(state: RoomState) -> dict[str, Enrolled]:
    """The stored roll, with any member that it lacks."""
    roll = dict(state.extras.roll)
    last = max((each.seat for each in roll.values()), default=0)
    for uid, member in state.members.items():
        if uid not in roll:
            roll[uid] = Enrolled(last := last + 1, member.name, member.bot)
    return roll


def note_departure(state: RoomState, member: Member) -> None:
    """Call it while they are still a member."""
    roll = state.extras.roll = complete(state)
    roll[member.uid] = Enrolled(roll.pop(member.uid).seat, member.name, member.bot)
    for uid in [uid for uid in roll if uid not in state.members][: -MOST_FORMER + 1]:
        del roll[uid]


def people(state: RoomState) -> dict[str, dict[str, Any]]:
    """Each as a `Person` on the wire, by uid: in the order of their seats, and then the spectators."""
    watching = {watcher.uid: watcher.name for watcher in state.watchers.values()}
    found = {}
    for uid, entry in sorted(complete(state).items(), key=lambda each: each[1].seat):
        member = state.members.get(uid)
        name = member.name if member else watching.get(uid, entry.name)
        found[uid] = person(uid, name, entry.seat, member.bot if member else entry.bot, uid in watching)
    return found | {
        uid: person(uid, name, watching=True) for uid, name in watching.items() if uid not in found
    }


def person(
    uid: str, name: str, seat: int | None = None, bot: bool = False, watching: bool = False
) -> dict[str, Any]:
    return {"uid": uid, "name": name, "seat": seat, "bot": bot, "watching": watching}
