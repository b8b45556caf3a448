"""A room as it is stored."""

import msgpack
from pydantic_core import to_jsonable_python

from rumpus.game import Game, Member
from rumpus.game.state import RoomState, Watcher

FORMAT = 1

_pack = msgpack.Packer(default=to_jsonable_python).pack


class NewerFormat(Exception):
    """Stored by a later release, of Rumpus or of the game. Reading it here could lose something."""


def dump(state: RoomState, game: Game) -> bytes:
    members = [
        (member.uid, member.name, member.playing, member.bot, member.arrived, member.connections)
        for member in state.members.values()
    ]
    packed: bytes = _pack(
        (
            FORMAT,
            game.spec.version,
            game.__pydantic_serializer__.to_python(game, by_alias=False),
            state.gid,
            state.owner,
            state.round,
            state.under_way,
            state.locked,
            members,
            state.watchers,
            state.guests,
            state.banned,
            state.timers,
        )
    )
    return packed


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
