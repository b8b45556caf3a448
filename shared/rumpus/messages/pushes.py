"""All that a client may be sent unasked, apart from each game's own pushes."""

from typing import Any, Final, Literal

from pydantic import ConfigDict, Field, JsonValue

from rumpus.messages.model import Model, Push

LeaveReason = Literal["timeout", "left", "kicked"]
CloseReason = Literal["master_left", "no_show", "kicked", "left", "closed", "switched", "expired"]

ROOM_FACTS: Final = "$room"
"""No view has this key: its fields are put into camelCase, which makes it `$Room`."""


class Stats(Push):
    """To everyone logged in: after `login`, and when a count changes."""

    users: int
    """Distinct players online."""
    games: int
    """Rooms with a round under way."""


class Seeker(Model):
    uid: str
    name: str
    game: str
    properties: dict[str, JsonValue] | None = Field(default=None, exclude_if=lambda chosen: chosen is None)
    """The options that they chose. It is left out if those are the game's defaults."""
    mode: str | None = Field(default=None, exclude_if=lambda mode: mode is None)
    """The name of the mode that their options belong to. It is left out if there is none."""


class Seekers(Push):
    """To those who watch the lobby: at once, and when the list changes."""

    seekers: list[Seeker]
    """The 50 who have waited longest."""
    total: int


class TableSeats(Model):
    taken: int
    max: int


class OpenTable(Model):
    gid: str
    game: str
    properties: dict[str, JsonValue]
    owner: str
    """The owner's name."""
    seats: TableSeats
    slow: bool


class Tables(Push):
    """To those who watch the lobby: at once, and when the list changes."""

    type = "lobby.tables"

    tables: list[OpenTable]
    """The 50 that have been listed longest, of those that have a free seat."""


class Matched(Push):
    """To the connections that searched or challenged: seats are reserved, so send `join`."""

    gid: str
    game: str


class SearchEnded(Push):
    """To a seeker, when another of their connections ends the search, or no room could be made for it."""

    reason: Literal["failed"] | None = Field(default=None, exclude_if=lambda reason: reason is None)
    """It is present only if the game's room could not be made."""


class Player(Model):
    uid: str
    name: str
    connected: bool


class Person(Model):
    uid: str
    name: str
    """Empty for a spectator who has just gone."""
    seat: int | None
    """A number from 1 that stays theirs, even if they leave. Null for one who has only watched."""
    bot: bool
    watching: bool
    """Whether any of their connections is a spectator."""
    wants_seat: bool = Field(default=False, exclude_if=lambda wants: not wants)
    """Present if they have no seat, and will be given one in the party's next game that has room."""


def _unless_empty(empty: object) -> Any:
    """A field that is left out while it has this value."""
    return Field(default=empty, exclude_if=lambda value: value == empty)


class RoundResult(Model):
    id: str
    """Its id in [the records](results.md#the-routes)."""
    boards: list[str]
    """The names of the leaderboards that its scores count for."""
    replay: bool = _unless_empty(False)
    """Present if the round was recorded. Its replay can be fetched within a few seconds."""


class RoomFacts(Model):
    """What the server says of a room, beyond the fields whose names a game cannot use.

    An optional fact is left out while it is empty or false.
    """

    people: list[Person]
    """Members, the last 100 who have left, and spectators. A player in a crowd finds only themself."""
    count: int | None = _unless_empty(None)
    """How many players have a seat. Only a game for a crowd has it."""
    under_way: bool
    """Whether a round is being played."""
    broken: bool
    """The game failed on a timer, and may not go on. Any player may send `restart`."""
    rated: bool = _unless_empty(False)
    """Whether the ranks of a round here change ratings."""
    slow: bool = _unless_empty(False)
    """Whether seats are held while their players are away, however long that is."""
    listed: bool = _unless_empty(False)
    """Whether strangers are shown the room in `lobby.tables`, whenever it has a free seat."""
    mode: str | None = _unless_empty(None)
    """The name of the game's mode whose options the room has."""
    rightful_owner: str | None = _unless_empty(None)
    """The `uid` of an owner who is away, and gets the room back on returning."""
    wins: dict[str, int] = _unless_empty({})
    """The rounds that each `uid` has won, over rematches among the same players."""
    result: RoundResult | None = _unless_empty(None)
    """The result of the round, once it has ended, unless the server keeps no results."""
    restarts: list[str] = _unless_empty([])
    """The `uid` of each player whose `restart` is waiting for the others."""
    holds: dict[str, float] = _unless_empty({})
    """The seconds for which each absent player's seat is still held, by `uid`, if there is a limit."""
    free_seat: bool = _unless_empty(False)
    """Whether a spectator could take a seat now, with `join`."""
    owner_watches: bool = _unless_empty(False)
    """Whether the owner has stepped down, and hosts from among the spectators."""
    earlier_games: list[str] = _unless_empty([])
    """The other games in which this party will find its options again."""


class State(Push):
    """The whole room as this viewer may see it, with the game's own fields beside these."""

    model_config = ConfigDict(extra="allow")

    game: str
    round: int
    """The round's number, which is 0 before the first."""
    screen: str
    """The name of the screen to show."""
    actions: list[str]
    """The requests that this screen offers this viewer."""
    players: list[Player]
    """Those with a seat, in order of arrival. A player in a crowd finds only themself."""
    owner: str | None
    """The `uid` of whoever is in charge of the room. A matched room has none."""
    locked: bool
    matched: bool
    """Whether the room has no owner, as after `search` or `challenge`."""
    watching: bool
    """Whether this connection is a spectator."""
    facts: RoomFacts = Field(alias=ROOM_FACTS)
    """The server's other facts about the room."""


class PlayerJoined(Push):
    """To everyone else, when a player's first connection joins, or returns to a held seat."""

    uid: str
    name: str


class PlayerLeft(Push):
    """To everyone else. After `disconnected` the seat is held; after the others it is free."""

    uid: str
    reason: Literal["disconnected", LeaveReason]


class Renamed(Push):
    """To everyone in the room of a connection that sent `setname`."""

    uid: str
    name: str


class Said(Push):
    """To everyone, after `chat`."""

    uid: str
    name: str
    text: str


class Signalled(Push):
    """To everyone else, after `signal`."""

    uid: str
    value: JsonValue


class RoomClosed(Push):
    """To a connection that is out of the room without having asked."""

    reason: CloseReason
    banned: bool = Field(default=False, exclude_if=lambda banned: not banned)
    """Present after `kicked`, if you may not join again."""


class RoomFailed(Push):
    """To everyone, when the game fails on a timer, or the room for `room.switch` cannot be made."""

    type = "room.failed"

    message: str
    """A sentence for the player, which is [translated](#translating-a-refusal) as a refusal is."""


class PersonChanged(Push):
    """To everyone, when `$room.people` changes between two `state`s."""

    type = "room.person"

    person: Person


class FactsChanged(Push):
    """To everyone, when one of these facts in `$room` changes between two `state`s. It replaces all three."""

    type = "room.facts"

    restarts: list[str]
    holds: dict[str, float]
    free_seat: bool


class Switched(Push):
    """To everyone, after `room.switch`. `roomclosed` follows: send `join` to the new room."""

    type = "room.switched"

    to: str


class NameChanged(Push):
    """To all of your connections, after `setname` on one, if you have several."""

    type = "player.renamed"

    name: str


class YourTurn(Push):
    """To all of your connections, when a slow room starts to wait for you."""

    type = "player.turn"

    gid: str
    """That room's code. Your connection may be in another room, or in none."""
    game: str


LOBBY_PUSHES: tuple[type[Push], ...] = (Stats, Seekers, Tables, Matched, SearchEnded, NameChanged, YourTurn)
ROOM_PUSHES: tuple[type[Push], ...] = (
    State,
    PlayerJoined,
    PlayerLeft,
    Renamed,
    Said,
    Signalled,
    RoomClosed,
    RoomFailed,
    PersonChanged,
    FactsChanged,
    Switched,
)
