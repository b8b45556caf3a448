"""A room as it is stored."""

from typing import Any

import msgspec

from rumpus.game import Game, Member
from rumpus.game.state import Extras, RoomState, Watcher
from rumpus.records import NewerFormat, Stored, StoredPart, decoder_of, pack
from rumpus.room import fields
from rumpus.room.limits import LARGEST_ROOM, check_size


class StoredMember(StoredPart):
    uid: str
    name: str
    playing: Any
    """As a rule gave it to `set_playing`."""
    bot: bool
    arrived: bool
    connections: list[str]


class StoredWatcher(StoredPart):
    uid: str
    name: str


class Snapshot(Stored, kw_only=True):
    """Format 1 had no extras, and its fields were never tagged with their types."""

    NEWEST = 2
    version: int
    """The game's."""
    fields: msgspec.Raw
    gid: str
    owner: str | None
    round: int
    under_way: bool
    locked: bool
    members: list[StoredMember]
    watchers: dict[str, StoredWatcher]
    past_spectators: list[str]
    banned: list[str]
    timers: dict[Any, float]
    extras: Extras = msgspec.field(default_factory=Extras)

    def room_state(self) -> RoomState:
        """All but the game's fields, so it needs no game."""
        state = RoomState(
            gid=self.gid,
            owner=self.owner,
            round=self.round,
            under_way=self.under_way,
            locked=self.locked,
            watchers={connection: Watcher(each.uid, each.name) for connection, each in self.watchers.items()},
            past_spectators=self.past_spectators,
            banned=self.banned,
            timers=self.timers,
            extras=self.extras,
        )
        for each in self.members:
            state.add_member(Member(*msgspec.structs.astuple(each)))
        return state


_decode = decoder_of(Snapshot)


def dump(state: RoomState, game: Game) -> bytes:
    """What is returned is sure to load."""
    packed = fields.dump(game)
    extras = state.extras
    # In the order of `Snapshot`, which loading it checks.
    record = [
        Snapshot.NEWEST,
        game.spec.version,
        msgspec.Raw(packed),
        state.gid,
        state.owner,
        state.round,
        state.under_way,
        state.locked,
        stored_members(state),
        state.watchers,
        state.past_spectators,
        state.banned,
        state.timers,
        extras,
    ]
    stored = pack(record)
    check_size("the stored room", len(stored), LARGEST_ROOM)
    # A rule can put anything into a bot's name or a timer.
    _decode(stored)
    return stored


def stored_members(state: RoomState) -> list[StoredMember]:
    return [
        StoredMember(each.uid, each.name, each.playing, each.bot, each.arrived, each.connections)
        for each in state.members.values()
    ]


def load(stored: bytes, rules: type[Game]) -> tuple[RoomState, Game]:
    room = Snapshot.unpack(stored)
    if room.version > rules.spec.version:
        raise NewerFormat(
            f"a room is stored by version {room.version} of the game, and this is {rules.spec.version}"
        )
    return room.room_state(), fields.load(room.fields, rules, room.version)
