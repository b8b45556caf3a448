"""From a round's ending to the result that is stored with it."""

import secrets
import time

from pydantic_core import to_json

from rumpus.game.results import Ending
from rumpus.records import pack
from rumpus.room import Room
from rumpus_bus.stored.results import Result


def result_of(room: Room, ending: Ending) -> bytes:
    spec, players, now = room.game.spec, ending.players, time.time()
    properties = room.game.properties.to_wire()
    booked = room.state.extras.booking
    scorers = sum(player.score is not None for player in players)
    ranked = sum(player.rank is not None for player in players)
    return pack(
        Result(
            # Not from the room's code, which is a secret and is used again in time.
            id=f"{int(now):08x}{secrets.token_hex(10)}",
            game=spec.name,
            gid=room.state.gid,
            round=ending.round,
            properties=to_json(properties, inf_nan_mode="null"),
            started=now - ending.seconds,
            ended=now,
            rated=(booked.rated if booked else room.state.owner is None)
            and ranked > 1
            and not any(player.bot for player in players),
            players=players,
            leaderboards={
                each.name: each.lowest_wins for each in spec.leaderboards if each.counts(properties, scorers)
            },
        )
    )
