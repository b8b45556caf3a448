"""A room as it is stored."""

import msgpack
import msgspec

from rumpus.game import Game, Member
from rumpus.game.state import RoomState, Watcher
from rumpus.room.plain import pack_fields

FORMAT = 1

_pack = msgspec.msgpack.Encoder().encode
# An array of up to 15 items is one byte and then the items, so it can be packed in pieces.
_OPENING = msgpack.Packer().pack_array_header(13) + _pack(FORMAT)


class NewerFormat(Exception):
    """Stored by a later release, of Rumpus or of the game. Reading it here could lose something."""


def dump(state: RoomState, game: Game, people: bytes | None = None) -> bytes:
    """One array. `people` is the last `dump_people`, if no step since has had `Effects.reseated`."""
    version, timers = _pack(game.spec.version), _pack(state.timers)
    return b"".join((_OPENING, version, pack_fields(game), people or dump_people(state), timers))


def dump_people(state: RoomState) -> bytes:
    """The items of the array that an ordinary move leaves as they were."""
    members = [
        (member.uid, member.name, member.playing, member.bot, member.arrived, member.connections)
        for member in state.members.values()
    ]
    room = state.gid, state.owner, state.round, state.under_way, state.locked
    return _pack((*room, members, state.watchers, state.guests, state.banned))[1:]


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
