"""What the API takes and gives. The OpenAPI document is made from these."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticKnownError

from rumpus.room.inputs import Invitee
from rumpus_gateway.accounts.users import LONGEST_ACCOUNT, uid_of

_LARGEST_EXACT_FLOAT = 2**53


class Naming(NamedTuple):
    read: Callable[[object], str | None]
    make_up: Callable[[str], str]
    """It takes the uid of a player who was given no name that `read` accepts."""


def _as_text(given: object) -> object:
    """Many sites number their users."""
    if isinstance(given, float) and given.is_integer() and abs(given) < _LARGEST_EXACT_FLOAT:
        given = int(given)
    return str(given) if type(given) is int else given


def _as_uid(given: object) -> object:
    text = _as_text(given)
    return text.strip().lower() if isinstance(text, str) else text


def _as_object(given: object) -> object:
    """PHP writes an empty object as `[]`."""
    return {} if given == [] else given


def _as_list(given: object) -> object:
    """PHP writes a list that has been filtered as an object, with numbers for keys."""
    return list(given.values()) if isinstance(given, dict) and all(map(str.isdigit, given)) else given


def _as_host(given: object) -> object:
    """Go writes a struct that is unset with each of its fields empty."""
    return None if isinstance(given, dict) and all(each in (None, "") for each in given.values()) else given


def _no_boolean(given: object) -> object:
    if isinstance(given, bool):
        raise PydanticKnownError("float_type")
    return given


AccountName = Annotated[
    str,
    Field(min_length=1, max_length=LONGEST_ACCOUNT, pattern=r"^[^\x00-\x1f]+$"),
    BeforeValidator(_as_text),
]


class Body(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid", allow_inf_nan=False)


class Asked(Body):
    """A part of a request. A field that is null or empty text counts as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_the_unset(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        unset = {name for name in cls.model_fields if given.get(name) in (None, "")}
        return {name: value for name, value in given.items() if name not in unset}


class Player(Asked):
    """Give either `account` or `uid`."""

    account: AccountName | None = None
    """The `sub` of their JWT. A number stands for its digits."""
    uid: Annotated[str, Field(pattern="^[0-9a-f]{16}$"), BeforeValidator(_as_uid)] | None = None
    name: Annotated[str, Field(max_length=1000), BeforeValidator(_as_text)] | None = None
    """Shown until they arrive."""

    @model_validator(mode="after")
    def _one_identity(self) -> Self:
        if (self.account is None) == (self.uid is None):
            raise ValueError("Each player needs an account or a uid, and not both.")
        return self

    def as_invitee(self, key: str, naming: Naming, playing: bool = True) -> Invitee:
        uid = self.uid or uid_of(self.account or "", key)
        return Invitee(uid, naming.read(self.name) or naming.make_up(uid), self.account, playing)


class NewRoom(Asked):
    game: str
    properties: Annotated[dict[str, Any], BeforeValidator(_as_object)] = {}
    players: Annotated[list[Player], Field(max_length=1000), BeforeValidator(_as_list)]
    host: Annotated[Player | AccountName | None, BeforeValidator(_as_host)] = None
    """The room's owner, or the account or uid of a player. A hosted game needs one, who need not play."""
    rated: bool = False
    seconds: Annotated[float, Field(gt=0, le=7 * 24 * 3600), BeforeValidator(_no_boolean)] = 600
    """How long the seats stay reserved. The room lasts at least as long."""


class RoomMade(Body):
    gid: str
    url: str


class Person(Body):
    uid: str
    account: str | None
    name: str
    presence: Literal["here", "away", "watching"]


class Room(RoomMade):
    game: str
    players: list[Person]
    """Spectators too."""
    state: dict[str, Any]
    """What a spectator is sent."""


class ResultsQuery(BaseModel):
    after: str = Field(default="0", pattern=r"^[0-9]{0,18}$", description="The `next` of the last page.")
    limit: int = Field(default=100, ge=1, le=1000)


class PublicStanding(Body):
    uid: str | None
    """Null for a player who has been forgotten."""
    name: str
    rank: int | None
    score: float | None
    left: bool
    bot: bool
    outcome: Literal["won", "drawn", "lost"] | None
    rating: int | None
    """After a rated round. It is the rating of the round's mode, if it has one."""
    change: int | None


class Standing(PublicStanding):
    account: str | None


class Result(Body):
    id: str
    game: str
    mode: str | None
    """Null for a round that is in none of the game's modes."""
    gid: str
    round: int
    properties: dict[str, Any]
    started: float
    ended: float
    """In seconds since 1970."""
    rated: bool
    matched: bool
    """Whether matchmaking made its room, so that whoever may read records may watch it."""
    replay: bool
    """Whether `/api/replays/{id}` has it."""
    record: Any
    """What the game gave to `end_round`, or null."""
    players: list[Standing]


class Results(Body):
    results: list[Result]
    next: str


class ReplayQuery(BaseModel):
    seat: str | None = Field(default=None, description="A uid from `seats`. Leave it out for a spectator.")


class Frame(Body):
    at: float
    """In seconds from the start of the round."""
    type: str
    data: dict[str, Any]


class Replay(Body):
    game: str
    properties: dict[str, Any]
    players: list[PublicStanding]
    started: float
    ended: float
    seats: list[str]
    """The uids that the caller may give as `seat`."""
    can_share: bool = Field(alias="canShare")
    """Whether the caller is one of its players."""
    frames: list[Frame]


class BanQuery(BaseModel):
    force: bool = Field(default=False, description="Ban it even if a proxy has that address.")


class Account(Body):
    account: AccountName
    uid: str


class Bans(Body):
    bans: list[str]


class Status(BaseModel):
    """As `rumpus status --json` prints it."""

    model_config = ConfigDict(extra="allow")

    format: int
    warnings: list[str]


class Problem(Body):
    error: str
    message: str
    template: str | None = None
    """The text to look up in order to translate `message`. Where it is absent, look up `message`."""
    values: dict[str, Any] | None = None
    """What fills the template's `{placeholders}`."""
    reason: str | None = None
    """Why a round has no replay."""
