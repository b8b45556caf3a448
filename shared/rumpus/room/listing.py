"""Listing a private room among the open tables, where strangers can find it."""

import time
from contextlib import suppress

from pydantic_core import to_json

from rumpus.game import Game, Refused
from rumpus.messages import Sentence
from rumpus.room import admission
from rumpus.room.state import Listing, Person
from rumpus.room.table import RoomTable

TIMER = "#listing"
SECONDS = 24 * 3600
LARGEST_PROPERTIES = 1000
"""In bytes of JSON. Everyone who watches the lobby is sent them."""


def set_listed(table: RoomTable, uid: str, listed: bool) -> None:
    """Listing a room again changes nothing, so nobody keeps the head of the list for more than a day."""
    if not listed:
        end(table)
    elif table.state.listing is None:
        _check_listable(table)
        table.state.listing = Listing(uid, time.time())
        table.set_timer(TIMER, SECONDS)
        table.refresh()


def _check_listable(table: RoomTable) -> None:
    if table.state.booking:
        # Translators: To list a room is to show it to strangers, as an open table.
        raise Refused("illegal", "The seats here are reserved, so the room cannot be listed.")
    if public_properties(table.game) is None:
        raise Refused(
            "illegal",
            Sentence.plural(
                "A listed room's options may take at most {count} byte.",
                "A listed room's options may take at most {count} bytes.",
                LARGEST_PROPERTIES,
            ),
        )


def public_properties(game: Game) -> bytes | None:
    """Returns the options that `join` would show, as JSON, or None if they cannot be listed."""
    # A worker calls this after the step, where a fault in the game's model could no longer be refused.
    with suppress(Exception):
        properties = to_json(game.properties.to_wire(), inf_nan_mode="null")
        if len(properties) <= LARGEST_PROPERTIES:
            return properties
    return None


def end(table: RoomTable) -> None:
    if table.state.listing:
        table.state.listing = None
        table.cancel_timer(TIMER)
        table.refresh()


def review(table: RoomTable, listing: Listing) -> None:
    """Bring `open` up to date, after a change to who is here or to the round."""
    state = table.state
    listing.open = False
    people = [member for member in state.members.values() if not member.bot]
    if state.owner_watches and table.owner:
        people.append(state.people[table.owner])
    if any(state.slow or each.connections or each.waiting_connection for each in people):
        # Nobody has asked for a seat, so a fault in the game's `admit` must not undo this step.
        with suppress(Exception):
            listing.open = admission.seat_refusal(table, Person("", "")) is None
