"""What the rest of the server needs to know about a game."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

from rumpus.game.leaderboard import Leaderboard
from rumpus.game.modes import Mode, ModeIndex
from rumpus.game.reserved import MESSAGE_TYPES
from rumpus.language_tags import read_tag
from rumpus.messages import Model, Push, Request

Bot = Callable[[dict[str, Any], str, Any, Random], Request | Awaitable[Request | None] | None]
"""Takes its `state` as on the wire, its uid, the room's properties, and a source of chance."""


class Seats(NamedTuple):
    min: int
    max: int


@dataclass(frozen=True, kw_only=True)
class Spec:
    name: str
    """The game's name in messages, routes and commands: lower-case letters, digits and dashes."""
    title: str
    seats: Seats
    description: str = ""
    requests: Sequence[type[Request]] = ()
    """What `Game.act` is given. List a request of type `restart` to replace the room's own."""
    pushes: Sequence[type[Push]] = ()
    """What the game sends beside `state`, for the protocol's reference."""
    web: Path | None = None
    """The folder with the client's `game.js`, if it is not `web` beside the game's file.

    A game with neither gets a plain page.
    """
    language: str = "en"
    """The language in which the game's texts are written."""
    locales: Path | None = None
    """The folder with their translations, if it is not `locales` beside the game's file."""
    version: int = 1
    """The version of the stored fields. Raise it when they change, and write `Game.upgrade`."""
    waits_for_players: bool = True
    """The room begins each round: when the table is full, on `start`, on `restart`. Else the game does."""
    auto_state: bool = True
    """Send `state` to each viewer whose view changed. Else it goes out with rounds and `Table.refresh`."""
    crowd: bool = False
    """For quizzes and shows: players are not shown each other, and changes of `state` may be merged."""
    slow: bool | Callable[[Any], bool] = False
    """Whether a round may last days, with its players seldom online together. A function gets the options."""
    hosted: bool = False
    """The creator is the room's master: a member who starts out not playing, and never loses their place."""
    searchable: bool = True
    match_size: Seats | None = None
    """How many strangers `search` puts together, if not as many as there are seats."""
    modes: Sequence[Mode] = ()
    """Choices of options that each get a Quick play button, a rating and a leaderboard."""
    leaderboards: Sequence[Leaderboard] = ()
    """The leaderboards for the scores given to `Table.end_round`. Ranks make the one by rating unasked."""
    replays: Literal["seats", "open", "none"] = "seats"
    """With `seats`, each player may replay only their own. With `open`, a viewer may take any seat."""
    view: type[Model] | None = None
    """Describes the fields of `Game.view`, for `rumpus types`. `Playtest` holds the game to it."""
    jobs: Sequence[Callable[..., Any]] = ()
    """The functions that `Table.start_job` may be given. A stored job knows its function by name."""
    bot: Bot | None = None
    """Chooses a bot's next request, or none if it has nothing to do."""
    bot_pause: tuple[float, float] = (0.6, 1.4)
    """The least and the most seconds for which bots think."""
    bot_stands_in: bool = False
    """A bot plays out the round for a player who has gone. `Left` then comes after the round."""
    restart_needs_everyone: bool = False
    """Hold `restart` back until every player has sent it in a private room too, as in a matched one."""
    party_keeps: Sequence[str] = ()
    """The names of the fields that a party finds as it left them, when it returns from another game."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", self.name):
            raise ValueError(
                f"a game's name is up to 40 lower-case letters, digits and dashes: {self.name!r}"
            )
        seats = self.seats
        match = self.match_size
        if not isinstance(seats, Seats) or not 1 <= seats.min <= seats.max:
            raise ValueError("seats must be Seats(least, most), counting from 1, such as Seats(2, 6)")
        if match and not (
            isinstance(match, Seats) and max(2, seats.min) <= match.min <= match.max <= seats.max
        ):
            raise ValueError("match_size must be Seats(least, most), within the seats and counting from 2")
        boards = self.leaderboards
        if isinstance(boards, Leaderboard) or not all(isinstance(board, Leaderboard) for board in boards):
            raise ValueError("leaderboards must be a list, with a Leaderboard for each")
        names = [board.name for board in self.leaderboards]
        distinct = len(set(names)) == len(names) and "rating" not in names
        if not distinct or not all(re.fullmatch("[a-z0-9-]{1,40}", name) for name in names):
            raise ValueError('each leaderboard needs a name of its own, like a game\'s, and not "rating"')
        self._check_modes()
        self._check_jobs()
        if not 0 < self.bot_pause[0] <= self.bot_pause[1]:
            raise ValueError("bot_pause must be (least, most) seconds, above 0")
        if not (isinstance(self.slow, bool) or callable(self.slow)):
            raise ValueError("slow must be True, False, or a function of the room's properties")
        if self.replays not in ("seats", "open", "none"):
            raise ValueError('replays must be "seats", "open" or "none"')
        if self.bot_stands_in and not self.bot:
            raise ValueError("bot_stands_in needs a bot")
        if isinstance(self.party_keeps, str):
            raise ValueError("party_keeps must be a list of the names of fields")
        if self.web and not Path(self.web, "game.js").is_file():
            raise ValueError(f"there is no game.js in {self.web}")
        if not isinstance(self.language, str) or read_tag(self.language) != self.language:
            raise ValueError(f'language must be a tag such as "de" or "pt-BR": {self.language!r}')
        self._check_messages(self.requests, Request, addressing={"gid", "uid"})
        self._check_messages(self.pushes, Push, addressing={"gid"})

    def _check_modes(self) -> None:
        if not isinstance(self.modes, Sequence) or not all(isinstance(mode, Mode) for mode in self.modes):
            raise ValueError("modes must be a list, with a Mode for each")
        for part in "name", "title":
            values = [getattr(mode, part) for mode in self.modes]
            if repeated := [value for value in values if values.count(value) > 1]:
                raise ValueError(f"two modes have the {part} {repeated[0]!r}")

    def _check_jobs(self) -> None:
        if not isinstance(self.jobs, Sequence) or not all(map(callable, self.jobs)):
            raise ValueError("jobs must be a list of functions")
        names = [getattr(job, "__name__", "") for job in self.jobs]
        if not all(name.isidentifier() for name in names):
            raise ValueError("each of the jobs needs a name, so write it with `def` or `async def`")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two jobs are named {repeated[0]}")

    @cached_property
    def job_functions(self) -> dict[str, Callable[..., Any]]:
        # A spec in a class's body lists the `staticmethod`, and a rule gets the function that it wraps.
        return {job.__name__: job.__func__ if isinstance(job, staticmethod) else job for job in self.jobs}

    @staticmethod
    def _check_messages(
        messages: Sequence[type[Request | Push]], kind: type[Request | Push], addressing: set[str]
    ) -> None:
        types = set()
        for message in messages:
            if not (isinstance(message, type) and issubclass(message, kind)):
                raise ValueError(f"{message!r} is not a subclass of {kind.__name__}")
            if message.type in MESSAGE_TYPES:
                raise ValueError(f"the server has its own message named {message.type!r}: rename yours")
            if message.type in types:
                raise ValueError(f"two messages are named {message.type!r}")
            if taken := addressing & message.model_fields.keys():
                raise ValueError(f"the server uses the field {min(taken)!r}: rename it in {message.__name__}")
            types.add(message.type)

    @cached_property
    def request_models(self) -> dict[str, type[Request]]:
        """The game's own requests by type."""
        return {request.type: request for request in self.requests}

    def is_slow(self, properties: Model) -> bool:
        slow = self.slow
        return slow if isinstance(slow, bool) else bool(slow(properties))

    def mode_of(self, properties: Model) -> Mode | None:
        """The mode of a round that has these options, which are an instance of the game's `Properties`."""
        if not self.modes:
            return None
        model = type(properties)
        if model not in self._mode_indexes:
            self._mode_indexes[model] = ModeIndex(self.modes, model)
        return self._mode_indexes[model].find(properties)

    @cached_property
    def _mode_indexes(self) -> dict[type[Model], ModeIndex]:
        """By class of options, since a subclass of a game may keep its spec and change its options."""
        return {}

    @property
    def search_size(self) -> Seats | None:
        """How many seekers make a match, or None if the game cannot be searched for."""
        if self.hosted or self.slow is True or not self.searchable or self.seats.max < 2:
            return None
        return self.match_size or Seats(max(2, self.seats.min), self.seats.max)
