"""What a room stores beside its game's fields, and what one step of it gives out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from rumpus.frames import Json
from rumpus.game.results import Ending
from rumpus.messages.pushes import LeaveReason
from rumpus.messages.refusals import ErrorCode, Refused
from rumpus.records import StoredPart


@dataclass(frozen=True, kw_only=True)
class RoomSettings:
    """The operator's settings that bear on rooms."""

    grace_seconds: float = 30
    idle_seconds: float = 600
    move_seconds: float = 30
    master_timeout_seconds: float = 600
    chat: bool = True


@dataclass(slots=True)
class Member:
    """Someone with a place in the room: a player, or a master who only hosts. Rules only read it."""

    uid: str
    name: str
    playing: bool = True
    bot: bool = False
    arrived: bool = False
    """False while the place is only reserved."""
    connections: list[str] = field(default_factory=list)
    account: str | None = None
    """The `sub` of a studio's user. None for a guest."""
    claims: Mapping[str, Any] = field(default_factory=dict)

    @property
    def connected(self) -> bool:
        return self.bot or bool(self.connections)


class Watcher(NamedTuple):
    uid: str
    name: str


class Sender(StoredPart):
    """A client that marks its requests. It has one under way, so only the last need be remembered."""

    number: int
    refusal: tuple[ErrorCode, str] | None
    connection: str
    watching: bool


class Enrolled(StoredPart):
    seat: int
    name: str
    """As it was when they last left."""
    bot: bool = False


class PendingSwitch(StoredPart):
    """A `room.switch` whose new room is being made."""

    game: str
    to: str
    properties: bytes
    tries: int = 1


class Account(StoredPart):
    sub: str
    claims: str = "{}"
    """As JSON."""


class Booking(StoredPart):
    """Of a room that a studio's backend made."""

    until: float
    rated: bool


class Extras(StoredPart):
    """What a room stores beyond the first format."""

    broken: bool = False
    """A rule failed on a timer, and nothing has been played since."""
    senders: dict[str, Sender] = {}
    """By uid and sender, in the order in which they last joined."""
    roll: dict[str, Enrolled] = {}
    """Whoever has had a seat. Empty until someone leaves, while seats follow the order of arrival."""
    unused: list[str] = []
    """This keeps its place in the stored format."""
    rightful_owner: str | None = None
    """Who gets the room back on returning."""
    abandoned: bool = False
    """The owner has left, and nobody was there to take over."""
    removed_unawares: list[str] = []
    party: list[str] = []
    """Those who came as players from the last room. Without a seat, they watch."""
    came_from: str | None = None
    switch: PendingSwitch | None = None
    accounts: dict[str, Account] = {}
    booking: Booking | None = None
    round_began: float | None = None
    gone_from_round: dict[str, bool] = {}
    """Players who have lost their seats in this round, and whether that was their own doing."""
    stood_in_for: dict[str, LeaveReason] = {}
    """Those who have gone, and whose seats bots play until the round ends."""


@dataclass(slots=True)
class RoomState:
    gid: str
    owner: str | None
    round: int = 0
    under_way: bool = False
    locked: bool = False
    members: dict[str, Member] = field(default_factory=dict)
    watchers: dict[str, Watcher] = field(default_factory=dict)
    """By connection, so that a player's own television can watch."""
    past_spectators: list[str] = field(default_factory=list)
    """Who has watched: a lock does not keep them from coming back."""
    banned: list[str] = field(default_factory=list)
    timers: dict[str, float] = field(default_factory=dict)
    extras: Extras = field(default_factory=Extras)

    def add_member(self, member: Member) -> Member:
        self.members[member.uid] = member
        if account := self.extras.accounts.get(member.uid):
            member.account, member.claims = account.sub, json.loads(account.claims)
        return member

    def identify(self, uid: str, account: Account) -> None:
        """Ahead of their `join`. Those who have never had a seat are forgotten again."""
        extras = self.extras
        known = self.members.keys() | extras.roll.keys() | {self.owner}
        extras.accounts = {each: kept for each, kept in extras.accounts.items() if each in known} | {
            uid: account
        }
        if uid in self.members:
            self.add_member(self.members[uid])

    def connections(self) -> list[str]:
        everyone = [*self.watchers]
        for member in self.members.values():
            everyone += member.connections
        return everyone


class Effects(msgspec.Struct):
    """What one step asks for. None of it reaches a player before the room is stored."""

    frames: list[tuple[Json, Sequence[str]]] = msgspec.field(default_factory=list)
    reply: dict[str, Any] | None = None
    stores: bool = True
    """False if the step changed nothing that is stored."""
    reseated: bool = False
    """True if it may have changed more of the room than its game and its timers."""
    entered: str | None = None
    exited: tuple[str, ...] = ()
    refresh_all: bool = False
    refresh: tuple[str, ...] = ()
    rejoin_all: bool = False
    closed: bool = False
    deferred_seconds: float = 0
    people: tuple[str, ...] = ()
    """Whose entries in `RoomFacts.people` have changed."""
    refused: Refused | None = None
    """A refusal that the room remembers having made."""
    undo: bool = False
    """True if it only asked what would happen."""
    endings: tuple[Ending, ...] = ()
    switches: bool = False
    """True if it asks for the room of `Extras.switch`."""
