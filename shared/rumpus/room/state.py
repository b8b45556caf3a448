"""All that a room stores beside its game's fields. Changing any record here makes a new snapshot format."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from msgspec import Raw, field

from rumpus.messages.pushes import LeaveReason
from rumpus.records import StoredPart

Viewer = str | None
"""A viewer is a member's uid, or None for every spectator."""

MOST_ABSENT = {"banned": 200, "had a seat": 100, "only watched": 200}
"""How many of each kind of absent person a room remembers, beyond those whom it must."""
MOST_FORMER_NAMES = 20
TOO_LARGE = -1


class Account(StoredPart):
    sub: str
    claims_json: str = "{}"


class Sender(StoredPart):
    """A client that marks its requests. It has one under way, so only the last need be remembered."""

    number: int
    refusal: tuple[str, str | dict[str, Any]] | None
    """Its error and its sentence, which is only the message unless it has a template."""
    connection: str
    watching: bool


class Departure(StoredPart):
    """Someone lost their seat while this round was under way."""

    round: int
    played: bool
    own_doing: bool


class Finishing(StoredPart):
    """Someone came back with a sign-in that had expired, and may only finish this round."""

    round: int
    connections: list[str]


class Person(StoredPart, omit_defaults=True):
    """All that the room knows of one uid. Rules see those who are seated, as a `Member`."""

    uid: str
    name: str
    seat: int | None = None
    """Their number, which stays theirs when they leave. One who has only watched has none."""
    seated: bool = False
    playing: bool = True
    bot: bool = False
    arrived: bool = False
    """Whether they have joined since they got their place, which until then is only reserved."""
    connections: list[str] = []
    """The connections that have their seat."""
    watching: list[str] = []
    """The connections that are spectators, such as a player's own television."""
    senders: dict[str, Sender] = {}
    signed_in: Account | None = None
    departure: Departure | None = None
    stood_in_for: LeaveReason | None = None
    """Why they have gone, while a bot plays out the round in their seat."""
    has_watched: bool = False
    party_place: int | None = None
    """Their place, from 1, in the queue for seats of those who came as players from the last room."""
    banned: bool = False
    removed_unawares: bool = False
    finishing: Finishing | None = None
    vouched_at: float | None = None
    """In seconds since 1970. A sign-in that expired before then is not the one that plays their seat."""
    removed: bool = False
    """Whether the owner put them out while they were connected, after which a lock keeps them out too."""
    wants_seat: str | None = None
    """The client of theirs that watches only for lack of a seat: its sender, or else its connection."""
    seat_kept: bool = False
    """Whether a seat waits for them to arrive with their party. The game does not know of them yet."""
    stepped_down: bool = False
    """Whether they gave up their seat as the owner, and so may host from among the spectators."""
    hidden: list[str] = []
    """The connections whose page is out of sight. It may still name some that have gone."""
    former_names: list[str] = []
    """A game may still show one of these, and so a replay may hold it."""

    @property
    def is_looking(self) -> bool:
        return bool(self.watching) or any(each not in self.hidden for each in self.connections)

    @property
    def connected(self) -> bool:
        return self.bot or bool(self.connections)

    @property
    def in_line(self) -> bool:
        """Whether they are of the party, and wait for a seat."""
        return not self.seated and bool(self.party_place or (self.wants_seat and self.watching))

    @property
    def waiting_connection(self) -> str | None:
        """The connection that watches only for lack of a seat, which a television's never does."""
        sender = self.senders.get(self.wants_seat or "")
        connection = sender.connection if sender else self.wants_seat
        return connection if connection in self.watching else None

    @property
    def account(self) -> str | None:
        return self.signed_in.sub if self.signed_in else None

    @property
    def claims(self) -> Mapping[str, Any]:
        return json.loads(self.signed_in.claims_json) if self.signed_in else {}


class Round(StoredPart, omit_defaults=True):
    number: int = 0
    under_way: bool = False
    began: float | None = None
    broken: bool = False
    """Whether a rule failed on a timer, and nothing has been played since."""
    id: str | None = None
    """Its result's id, which is drawn beforehand so that a restored room gives the same one."""
    began_at: float | None = None
    """In seconds since 1970, whereas `began` is on the lane's clock. Formats 1 and 2 had no such time."""
    absent: list[str] = []
    """The members who have had no connection since it began."""
    wins: dict[str, int] = {}
    """How many rounds each player has won, since these same players first met."""
    boards: list[str] | None = None
    """Once it has a result, the leaderboards that its scores count for."""
    restarts: dict[str, bytes] = {}
    """The data of each `restart` that waits for the other players, by uid."""
    turns: dict[str, str] = {}
    """Whom a slow room waits for: the id of each one's turn, by uid."""
    recorded: int = 0
    """About how many bytes its recording has. It is 0 if there is none, or else `TOO_LARGE`."""


class Ownership(StoredPart):
    owner: str | None = None
    rightful_owner: str | None = None
    """Who gets the room back from a stand-in, on returning."""
    abandoned: bool = False
    """Whether the owner has left, and nobody was there to take over."""


class Booking(StoredPart):
    """A studio's backend made the room, and its seats are reserved until this time."""

    until: float
    rated: bool


class Listing(StoredPart):
    """The room is listed among the open tables."""

    by: str
    since: float
    """In seconds since 1970."""
    open: bool = False
    """Whether a stranger could sit down now. Only then is it shown."""


class PendingSwitch(StoredPart):
    """A `room.switch` whose new room is being made."""

    game: str
    to: str
    properties: bytes
    """As JSON. It is `null` for the options that the party last had in that game."""
    tries: int = 1


class Behind(StoredPart):
    """Who in a crowd may not have been sent the latest `state`."""

    everyone: bool = False
    viewers: dict[Viewer, None] = {}


class Job(StoredPart):
    key: str
    function: str
    arguments: dict[str, bytes]
    """Each is packed as a game's fields are."""

    def __repr__(self) -> str:
        return f"Job({self.function!r})"


class Thinking(StoredPart):
    """The bots have been asked for a move."""

    since: float
    round: int
    dropped: int
    """How many moves in a row came too late for the view that they were chosen from."""
    disturbed: bool = False
    """Whether anything has happened in the room meanwhile."""
    timeouts: int = 0
    """How many questions in a row have run out of time."""


class RoomState(StoredPart, omit_defaults=True, dict=True):
    gid: str
    people: dict[str, Person] = {}
    """Everyone by uid. Whoever takes a seat, or goes, is moved to the end."""
    round: Round = field(default_factory=Round)
    ownership: Ownership = field(default_factory=Ownership)
    timers: dict[Any, float] = {}
    locked: bool = False
    booking: Booking | None = None
    switch: PendingSwitch | None = None
    came_from: str | None = None
    earlier_games: list[str] = []
    """The other games in which the party will find what it left."""
    free_seat: bool = False
    """Whether a spectator could sit down. It is stored so that a move need not ask the game."""
    behind: Behind | None = None
    jobs: dict[str, Job] = {}
    """Those under way, by name."""
    thinking: Thinking | None = None
    slow: bool = False
    """What `Spec.slow` last said of its options."""
    listing: Listing | None = None

    # These indexes are not stored. They spare each move a look at everyone who has ever been here.
    @cached_property
    def members(self) -> dict[str, Person]:
        return {uid: person for uid, person in self.people.items() if person.seated}

    @cached_property
    def players(self) -> list[str]:
        return [uid for uid, member in self.members.items() if member.playing]

    @cached_property
    def has_bots(self) -> bool:
        return any(member.bot for member in self.members.values())

    @cached_property
    def encoded(self) -> dict[str, Raw]:
        """The lists of people in every `state`, as JSON, from when they are first shown until they change."""
        return {}

    @cached_property
    def spectators(self) -> dict[str, Person]:
        """The person behind each watching connection."""
        return {connection: person for person in self.people.values() for connection in person.watching}

    @property
    def rated(self) -> bool:
        if not (self.booking.rated if self.booking else self.ownership.owner is None):
            return False
        return not any(member.bot and not member.stood_in_for for member in self.members.values())

    @property
    def owner_watches(self) -> bool:
        owner = self.people.get(self.ownership.owner or "")
        return owner is not None and owner.stepped_down

    def connections(self) -> list[str]:
        everyone = [*self.spectators]
        for member in self.members.values():
            everyone += member.connections
        return everyone

    def person(self, uid: str, name: str = "") -> Person:
        """Returns their record, which is made if there is none."""
        return self.people.setdefault(uid, Person(uid, name))

    def seat(self, uid: str, name: str, playing: bool = True) -> Person:
        person = self.people[uid] = self.people.pop(uid, Person(uid, name))
        if person.seat is None:
            person.seat = 1 + max(each.seat or 0 for each in self.people.values())
        person.name, person.seated, person.playing, person.arrived = name, True, playing, False
        self.members[uid] = person
        self.recount_members()
        return person

    def unseat(self, person: Person) -> None:
        person.seated = False
        person.connections = []
        del self.members[person.uid]
        self.recount_members()
        self.note_absence(person)

    def recount_members(self) -> None:
        """Call it when anything about the people has changed, but for their marks."""
        for index in "players", "has_bots", "encoded":
            vars(self).pop(index, None)

    def note_absence(self, person: Person) -> None:
        """Whoever went last is forgotten last."""
        if not person.seated:
            self.people[person.uid] = self.people.pop(person.uid)

    def departure_of(self, person: Person) -> Departure | None:
        """Returns how they lost their seat, if that was during the latest round."""
        departure = person.departure
        return departure if departure and departure.round == self.round.number else None

    def forget_the_long_absent(self) -> None:
        """Nobody is forgotten who is here, holds a seat or a claim, or had a seat in the latest round."""
        if len(self.people) <= min(MOST_ABSENT.values()):
            return
        owners = self.ownership.owner, self.ownership.rightful_owner
        kept: Counter[str] = Counter()
        for uid, person in reversed([*self.people.items()]):
            if (
                person.seated
                or person.watching
                or person.party_place
                or uid in owners
                or self.departure_of(person)
            ):
                continue
            kind = "only watched" if person.seat is None else "had a seat"
            if person.banned:
                kind = "banned"
            kept[kind] += 1
            if kept[kind] > MOST_ABSENT[kind]:
                del self.people[uid]
