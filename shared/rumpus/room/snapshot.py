"""A room as it is stored."""

from typing import Any

import msgpack
import msgspec
from pydantic_core import to_jsonable_python

from rumpus.game import Game, Member
from rumpus.game.state import RoomState, Watcher
from rumpus.records import NewerFormat, Stored, StoredPart, pack

_pack_fields = msgpack.Packer(default=to_jsonable_python).pack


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
    guests: list[str]
    banned: list[str]
    timers: dict[str, float]

    def room_state(self) -> RoomState:
        """All but the game's fields, so it needs no game."""
        return RoomState(
            gid=self.gid,
            owner=self.owner,
            round=self.round,
            under_way=self.under_way,
            locked=self.locked,
            members={each.uid: Member(*msgspec.structs.astuple(each)) for each in self.members},
            watchers={connection: Watcher(each.uid, each.name) for connection, each in self.watchers.items()},
            guests=self.guests,
            banned=self.banned,
            timers=self.timers,
        )


def dump(state: RoomState, game: Game) -> bytes:
    # pydantic's warnings quote values, which may be players' secrets.
    fields = game.__pydantic_serializer__.to_python(game, by_alias=False, warnings=False)
    return pack(
        Snapshot(
            version=game.spec.version,
            fields=msgspec.Raw(_pack_fields(fields)),
            gid=state.gid,
            owner=state.owner,
            round=state.round,
            under_way=state.under_way,
            locked=state.locked,
            members=stored_members(state),
            watchers={connection: StoredWatcher(*each) for connection, each in state.watchers.items()},
            guests=state.guests,
            banned=state.banned,
            timers=state.timers,
        )
    )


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
    fields = msgpack.unpackb(room.fields, strict_map_key=False)
    for older in range(room.version, rules.spec.version):
        fields = rules.upgrade(fields, older)
    return room.room_state(), rules.model_validate(fields, by_name=True)
