"""What a slow room puts into its players' lists of rooms."""

from itertools import islice

from rumpus.messages import Refused, Sentence
from rumpus.records import StoredPart
from rumpus.room.state import RoomState

MOST_NAMES = 20
MOST_ROOMS = 100
"""A player whose list has this many may start or join no other."""


class Entry(StoredPart):
    """One room, as one of its members finds it in their list."""

    names: list[str]
    """Those of the other players."""
    turn: str | None
    """The id of their turn, while the room waits for them."""
    bots: list[int] = []
    """The indexes in `names` that are bots'."""


def too_many_rooms() -> Refused:
    return Refused(
        "full",
        Sentence.plural(
            # Translators: A slow game is played over days, as correspondence chess is.
            "You are in {count} slow game already. Finish or leave one first.",
            "You are in {count} slow games already. Finish or leave one first.",
            MOST_ROOMS,
        ),
    )


def entries(state: RoomState) -> dict[str, Entry]:
    """Returns one for each person with a seat, by uid, while play is still to come."""
    latest = state.round
    if not state.slow or not (latest.number == 0 or latest.under_way or latest.restarts):
        return {}
    found = {}
    for uid, member in state.members.items():
        if not member.bot:
            others = [*islice((state.members[each] for each in state.players if each != uid), MOST_NAMES)]
            bots = [index for index, each in enumerate(others) if each.bot]
            found[uid] = Entry([each.name for each in others], latest.turns.get(uid), bots)
    return found
