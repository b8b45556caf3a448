"""All that a client may send, apart from each game's own requests."""

from typing import Annotated, Any

from pydantic import BeforeValidator, JsonValue, field_validator
from pydantic_core import to_json

from rumpus.language_tags import read_tag
from rumpus.messages.model import Message, Request
from rumpus.messages.sentences import Sentence
from rumpus.messages.text import ChatText, Name
from rumpus.messages.web_push import AskPushKey, Subscribe, Unsubscribe

LARGEST_SIGNAL = 200

_DEFAULT_GAME = "minesweeper"

# Many programs write null for what is unset, and PHP writes an empty object as [].
_Options = Annotated[dict[str, Any], BeforeValidator(lambda given: {} if given in (None, []) else given)]
_GameOrDefault = Annotated[str, BeforeValidator(lambda given: _DEFAULT_GAME if given is None else given)]
_TagOrNone = Annotated[
    str | None, BeforeValidator(lambda given: read_tag(given) if isinstance(given, str) else None)
]


class Ping(Message):
    """Answered at once, even before `login` and ahead of any waiting reply."""


class Login(Message):
    """Become a new player, or the one that `token`, `jwt` or `link` stands for. A socket logs in once."""

    token: str | None = None
    """A token from an earlier `login` or `setname`."""
    jwt: str | None = None
    """A JWT from the site that [runs this server](studio.md#accounts)."""
    link: str | None = None
    """A code from `linkdevice`."""
    name: Name | None = None
    """The name of a new player. Without it, the server makes one up."""
    language: _TagOrNone = None
    """A tag such as `pt-BR`, for a name that the server makes up. One that it does not know is ignored."""


class Games(Message):
    """List the games on offer."""


class SetName(Message):
    """Change your name, here and at every later login. An account whose site names it may not."""

    name: Name


class Lobby(Message):
    """Start or stop receiving `seekers` and `lobby.tables`."""

    watch: bool


class Search(Message):
    """Wait for strangers to play with. A player has one seek, so a search for anything else replaces it."""

    game: str
    properties: _Options = {}
    """The game's options. You meet only those who chose the same."""


class CancelSearch(Message):
    """Give up your seek, if you have one. While a match is being set up it is `illegal`: send it again."""


class Challenge(Message):
    """Play a listed seeker. If their game needs more than two, this joins its queue."""

    target: str
    """The seeker's `uid`."""


class NewGame(Message):
    """Make a private room. You have not joined it yet."""

    game: _GameOrDefault = _DEFAULT_GAME
    properties: _Options = {}
    """The game's options. Each has a default."""


class Invite(Message):
    """Get a room's link and its QR code."""

    gid: str


class LinkDevice(Message):
    """Get a short-lived, single-use link that signs another device in as you."""

    gid: str | None = None
    """A room for the link to open."""


class YourRooms(Message):
    """List your slow rooms that are waiting or under way."""

    type = "player.rooms"


class Join(Request):
    """Take a seat, return to yours, or watch. `state` follows. It drops you out of any other room."""

    watch: bool = False
    """Be a spectator on this connection, even if you have a seat."""
    waiting: bool = False
    """With `watch`: if you were waiting for a seat, wait on this client now. A television leaves it out."""


class Leave(Request):
    """Give up your seat, on all of your connections."""


class Start(Request):
    """Start a table that is not full. Only the owner may."""


class Restart(Request):
    """Play again, once the round has ended. In a matched or rated room everyone must send it."""


class Withdraw(Request):
    """Take back your `restart`, if it is still waiting for the others."""

    type = "room.withdraw"


class Chat(Request):
    """Say something to the room."""

    text: ChatText


class Signal(Request):
    """Pass a small value, such as a cursor, to the others. It is never stored."""

    value: JsonValue
    """At most 200 bytes as JSON."""

    @field_validator("value")
    @classmethod
    def _small(cls, value: JsonValue) -> JsonValue:
        if len(to_json(value)) > LARGEST_SIGNAL:
            raise ValueError(
                Sentence.plural(
                    "A signal holds at most {count} byte of JSON.",
                    "A signal holds at most {count} bytes of JSON.",
                    LARGEST_SIGNAL,
                )
            )
        return value


class Kick(Request):
    """Put someone out of the room. Only the owner may."""

    target: str
    """A player's or a spectator's `uid`."""
    ban: bool = True
    """Whether they are kept from joining again."""


class Lock(Request):
    """Keep newcomers out, or let them in again. Only the owner may."""

    locked: bool


class HandOver(Request):
    """Make a connected player the owner. Only the owner may, and not in a hosted game."""

    type = "room.handover"

    target: str


class Switch(Request):
    """Take everyone to a new room, of any game. Only the owner may. `room.switched` follows."""

    type = "room.switch"

    game: str
    properties: _Options | None = None
    """The new game's options. Without them it has those that the party last had there, or its defaults."""


class Seat(Request):
    """Move someone between the seats and the spectators. Only the owner may, who may also step down."""

    type = "room.seat"

    target: str
    seated: bool


class Close(Request):
    """Put everyone out, and delete the room. Only the owner may."""

    type = "room.close"


class AddBot(Request):
    """Give a free seat to a bot, in a game that has them. Only the owner may. `kick` removes one."""

    type = "room.addbot"

    start: bool = False
    """Add as many as the first round needs, and begin it."""


class ListRoom(Request):
    """Show the room to strangers in `lobby.tables`, for up to a day, or stop. Only the owner may."""

    type = "room.list"

    listed: bool


class Hidden(Request):
    """Say whether this connection's page is out of sight. If so, Web Push treats its player as away."""

    type = "room.hidden"

    hidden: bool


class Peek(Request):
    """Learn what `join` would do, without joining."""

    type = "room.peek"


LOBBY_REQUESTS: tuple[type[Message], ...] = (
    Ping,
    Login,
    Games,
    SetName,
    Lobby,
    Search,
    CancelSearch,
    Challenge,
    NewGame,
    Invite,
    LinkDevice,
    YourRooms,
    AskPushKey,
    Subscribe,
    Unsubscribe,
)
ROOM_REQUESTS: tuple[type[Request], ...] = (
    Join,
    Leave,
    Start,
    Restart,
    Withdraw,
    Chat,
    Signal,
    Kick,
    Lock,
    HandOver,
    Switch,
    Close,
    Peek,
    AddBot,
    Seat,
    ListRoom,
    Hidden,
)
