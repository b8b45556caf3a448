"""What the rest of the server needs to know about a game."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rumpus.messages import Push, Request
from rumpus.messages.requests import LOBBY_REQUESTS, ROOM_REQUESTS, Restart


class Seats(NamedTuple):
    min: int
    max: int


@dataclass(frozen=True, kw_only=True)
class Spec:
    name: str
    """In messages, routes and commands: lower-case letters, digits and dashes."""
    title: str
    seats: Seats
    description: str = ""
    requests: Sequence[type[Request]] = ()
    """What `Game.act` is given. List a request of type `restart` to replace the room's own."""
    pushes: Sequence[type[Push]] = ()
    """What the game sends beside `state`, for the protocol's reference."""
    web: Path | None = None
    """A folder with the game's client in `game.js`. Without one it gets a plain default page."""
    version: int = 1
    """Of the stored fields. Raise it when they change, and write `Game.upgrade`."""
    waits_for_players: bool = True
    """The room begins each round: when the table is full, on `start`, on `restart`. Else the game does."""
    auto_state: bool = True
    """Send `state` to each viewer whose view changed. Else it goes out with rounds and `Table.refresh`."""
    hosted: bool = False
    """The creator is the room's master: a member who starts out not playing, and never loses their place."""
    searchable: bool = True
    match_size: Seats | None = None
    """How many strangers `search` puts together, if not as many as there are seats."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", self.name):
            raise ValueError(
                f"a game's name is up to 40 lower-case letters, digits and dashes: {self.name!r}"
            )
        if not 1 <= self.seats.min <= self.seats.max:
            raise ValueError(f"{self.name}: seats must run upwards from at least 1")
        reserved = {request.type for request in (*LOBBY_REQUESTS, *ROOM_REQUESTS)} - {Restart.type}
        if taken := reserved & {request.type for request in self.requests}:
            raise ValueError(f"{self.name}: the server has its own request named {min(taken)!r}")

    @cached_property
    def request_models(self) -> dict[str, type[Request]]:
        """The game's own requests by type."""
        return {request.type: request for request in self.requests}

    @property
    def search_size(self) -> Seats | None:
        """How many seekers make a match, or None if the game cannot be searched for."""
        if self.hosted or not self.searchable or self.seats.max < 2:
            return None
        return self.match_size or Seats(max(2, self.seats.min), self.seats.max)
