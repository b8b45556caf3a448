"""What a reply holds beside `result`. A request that is not listed in `REPLIES` adds nothing."""

from typing import Any, Literal

from pydantic import Field

from rumpus.messages.model import Model
from rumpus.messages.refusals import ErrorCode
from rumpus.messages.web_push import PushKey


class Refusal(Model):
    error: ErrorCode
    message: str
    """A sentence for the player, in English or in the game's own language."""
    template: str | None = Field(default=None, exclude_if=lambda template: template is None)
    """The text to look up in order to translate it. Where it is absent, look up `message`."""
    values: dict[str, Any] | None = Field(default=None, exclude_if=lambda values: values is None)
    """What fills the template's `{placeholders}`: texts, numbers, sentences like this one, and lists."""


class Named(Model):
    name: str
    token: str
    """The secret that makes you this player. Store the latest; earlier ones keep working."""


class LoggedIn(Named):
    uid: str
    """Your public identity."""
    marks: Literal[True] = True
    """Always true: a marked request is applied once, however often it is sent."""
    records: bool
    """Whether there are records to offer: a scorekeeper is running, or results are kept until one is back."""
    signed_in: bool
    """Whether you are one of the site's accounts, and not a guest."""
    can_rename: bool
    """Whether you may send `setname`."""
    expired: bool
    """Whether your sign-in has expired, so that you may only [finish your round](#an-expired-sign-in)."""


class SeatRange(Model):
    min: int
    max: int


class ModeListing(Model):
    name: str
    title: str
    properties: dict[str, Any]
    """The options to give to `search` or `newgame`."""
    slow: bool = Field(default=False, exclude_if=lambda slow: not slow)
    """Present if its rooms are slow, and so cannot be searched for."""


class GameListing(Model):
    game: str
    title: str
    description: str
    seats: SeatRange
    searchable: bool
    slow: bool = Field(default=False, exclude_if=lambda slow: not slow)
    """Present if a room with the default options is slow."""
    hosted: bool
    """Whether the creator is its master."""
    web: bool
    """Whether it brings its own web client."""
    properties: dict[str, Any]
    """A JSON Schema of its options."""
    requests: dict[str, dict[str, Any]]
    """A JSON Schema for each of its own requests."""
    bots: bool
    """Whether it takes `room.addbot`."""
    modes: list[ModeListing]
    """The ways to play it that are rated apart."""
    default_mode: str | None
    """The name of the mode that its default options belong to, if any."""


class GameList(Model):
    games: list[GameListing]


class Searching(Model):
    elsewhere: bool
    """Whether another of your connections already has this seek."""


class RoomMade(Model):
    gid: str


class Joined(Model):
    gid: str
    """The room's code. It differs from the one that you gave if the party has moved."""
    game: str
    properties: dict[str, Any]
    elsewhere: bool
    """Whether another of your connections has your seat too."""


class Glimpse(Model):
    gid: str
    """The room's code. It differs from the one that you gave if the party has moved."""
    game: str
    seat: Literal["held", "free", "none"]
    """Whether you have one, could take one, or neither."""
    here: int
    """How many players are connected."""
    devices: int
    """How many of your connections have your seat."""
    barred: Literal["banned", "removed", "locked"] | None = Field(
        default=None, exclude_if=lambda why: why is None
    )
    """Why you may not even watch: a ban, a removal from a room that is locked, or the lock alone."""
    round_over: bool = Field(default=False, exclude_if=lambda over: not over)
    """Whether a round has ended, and the next has not begun."""
    slow: bool = Field(default=False, exclude_if=lambda slow: not slow)
    """Present if the room is slow."""


class YourRoom(Model):
    gid: str
    game: str
    your_turn: bool
    names: list[str]
    """The names of the other players, up to 20."""
    bots: list[int] = Field(default=[], exclude_if=lambda bots: not bots)
    """The indexes in `names` that are bots', if any are. A client may translate those."""


class RoomList(Model):
    rooms: list[YourRoom]
    """Those that wait for you come first."""


class Invitation(Model):
    url: str
    qr: list[str]
    """The QR code of `url`: a string of 0s and 1s for each row, with no margin."""
    reachable: bool
    """False when `url` works on the server's own machine alone."""


class DeviceLink(Invitation):
    link: str
    """The code to give to `login`."""
    expires_in: int
    """The seconds until the link stops working."""


REPLIES: dict[str, type[Model]] = {
    "login": LoggedIn,
    "games": GameList,
    "setname": Named,
    "search": Searching,
    "newgame": RoomMade,
    "invite": Invitation,
    "linkdevice": DeviceLink,
    "player.rooms": RoomList,
    "webpush.key": PushKey,
    "join": Joined,
    "room.peek": Glimpse,
}
