"""Who may come into a room, and who may have a seat there."""

from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from rumpus.game import Game, Refused
from rumpus.messages import Sentence
from rumpus.room.outcome import Outcome
from rumpus.room.state import Person
from rumpus.room.table import RoomTable

MOST_WATCHERS = 200
MOST_WATCHING_CONNECTIONS = 3 * MOST_WATCHERS
"""Those of a gateway that has died still count for a while, and their people are coming back."""
MOST_DEVICES = 16
MOST_LEAVERS = 1000
"""A round remembers all who leave it, so past this many beyond its seats it takes no newcomer."""

Bar = Literal["banned", "removed", "locked"]
_REFUSALS: dict[Bar, Sentence] = {
    "banned": Sentence("The host has banned you from this room."),
    "removed": Sentence("The host removed you from this room, and it is locked."),
    "locked": Sentence("This room is locked."),
}


def bar(table: RoomTable, person: Person, watch: bool) -> Bar | None:
    """Returns what keeps them out, however much space there is."""
    if person.banned:
        return "banned"
    if not table.state.locked:
        return None
    if person.removed:
        return "removed"
    belongs = person.seat is not None or person.party_place or person.uid == table.owner
    return None if belongs or (watch and person.has_watched) else "locked"


def check_entry(table: RoomTable, person: Person, watch: bool) -> None:
    state = table.state
    if barred := bar(table, person, watch):
        raise Refused("forbidden", _REFUSALS[barred])
    if watch:
        watching = {each.uid for each in state.spectators.values()} | {person.uid}
        if len(watching) > MOST_WATCHERS or len(state.spectators) >= MOST_WATCHING_CONNECTIONS:
            raise Refused(
                "full",
                Sentence.plural(
                    "This room already has {count} spectator.",
                    "This room already has {count} spectators.",
                    MOST_WATCHERS,
                ),
            )
    elif not person.seated:
        check_seat(table, person)
    elif len(person.connections) >= MOST_DEVICES:
        raise Refused(
            "full",
            Sentence.plural(
                "You are already in this room on {count} device.",
                "You are already in this room on {count} devices.",
                MOST_DEVICES,
            ),
        )


def check_seat(table: RoomTable, person: Person) -> None:
    state, seats = table.state, table.spec.seats.max
    if state.booking and person.seat is None:
        raise Refused("full", "The seats here are reserved.")
    taken = len(table.players) - len(bots_that_give_way(table))
    kept = sum(each.seat_kept for each in state.people.values() if each is not person)
    if taken + kept >= seats:
        raise Refused("full", "Every seat is taken.")
    leavers = [each for each in state.people.values() if state.departure_of(each)]
    if table.under_way and len(leavers) >= MOST_LEAVERS + seats and person not in leavers:
        raise Refused("full", "Too many players have come and gone in this round.")
    table.game.admit(table, person.uid)


def seat_refusal(table: RoomTable, person: Person) -> Refused | None:
    """Returns the refusal that they would get if they asked for a seat now. It changes nothing."""
    return _refusal(_scratch_copy(table), person)


def _scratch_copy(table: RoomTable) -> RoomTable:
    """A game's own `admit` may change its fields, or send something."""
    if type(table.game).admit is Game.admit:
        return table
    game = table.game.model_copy(deep=True)
    return replace(table, game=game, pushes=[], to_refresh={}, outcome=Outcome(), tape=None)


def _refusal(table: RoomTable, person: Person) -> Refused | None:
    try:
        check_entry(table, person, watch=False)
    except Refused as refused:
        return refused
    return None


def bots_that_give_way(table: RoomTable) -> list[Person]:
    if table.spec.bot is None or table.under_way:
        return []
    return [each for each in table.members.values() if each.bot and each.playing]


def review(table: RoomTable) -> None:
    """Bring `free_seat` up to date, after a change to who is here or to the round."""
    state = table.state
    state.free_seat = False
    if not state.spectators or (table.is_full() and not bots_that_give_way(table)):
        return
    # Nobody has asked for a seat, so a fault in the game's `admit` must not undo this step.
    with suppress(Exception):
        watchers = (each for each in state.spectators.values() if not each.seated)
        scratch = _scratch_copy(table)
        state.free_seat = any(_refusal(scratch, each) is None for each in watchers)
