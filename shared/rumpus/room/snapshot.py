"""A room as it is stored."""

from typing import Any

import msgpack
from pydantic_core import to_jsonable_python

from rumpus.game import Game, Member
from rumpus.game.state import RoomState, Watcher
from rumpus.room.plain import fields_of

FORMAT = 1


def _packable(value: Any) -> Any:
    return fields_of(value) if hasattr(value, "__pydantic_fields_set__") else to_jsonable_python(value)


_pack = msgpack.Packer(default=_packable).pack
# An array of up to 15 items is one byte and then the items, so it can be packed in pieces.
_HEADER = msgpack.Packer().pack_array_header(13)


class NewerFormat(Exception):
    """Stored by a later release, of Rumpus or of the game. Reading it here could lose something."""


def dump(state: RoomState, game: Game, people: bytes | None = None) -> bytes:
    """One array. `people` is the last `dump_people`, if no step since has had `Effects.reseated`."""
    start = _pack((FORMAT, game.spec.version, fields_of(game)))
    return b"".join((_HEADER, start[1:], people or dump_people(state), _pack(state.timers)))


def dump_people(state: RoomState) -> bytes:
    """The items of the array that an ordinary move leaves as they were."""
    members = [
        (member.uid, member.name, member.playing, member.bot, member.arrived, member.connections)
        for member in state.members.values()
    ]
    room = state.gid, state.owner, state.round, state.under_way, state.locked
    packed: bytes = _pack((*room, members, state.watchers, state.guests, state.banned))
    return packed[1:]


def load(stored: bytes, rules: type[Game]) -> tuple[RoomState, Game]:
    layout, *rest = msgpack.unpackb(stored, strict_map_key=False)
    if layout > FORMAT:
        raise NewerFormat(f"a room is stored in format {layout}, and this release reads up to {FORMAT}")
    version, fields, gid, owner, round_, under_way, locked, members, watchers, guests, banned, timers = rest
    if version > rules.spec.version:
        raise NewerFormat(
            f"a room is stored by version {version} of the game, and this is {rules.spec.version}"
        )
    for older in range(version, rules.spec.version):
        fields = rules.upgrade(fields, older)
    state = RoomState(
        gid=gid,
        owner=owner,
        round=round_,
        under_way=under_way,
        locked=locked,
        members={member[0]: Member(*member) for member in members},
        watchers={connection: Watcher(*watcher) for connection, watcher in watchers.items()},
        guests=guests,
        banned=banned,
        timers=timers,
    )
    return state, rules.model_validate(fields, by_name=True)
