"""Whatever the server gains, a game keeps every name that the first release left to it."""

from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic.alias_generators import to_camel

from rumpus.client import Client
from rumpus.game import reserved
from rumpus.messages.pushes import LOBBY_PUSHES, ROOM_FACTS, ROOM_PUSHES, State
from rumpus.messages.requests import LOBBY_REQUESTS, ROOM_REQUESTS
from tests.release.tempting import NAMES, TYPES


def test_the_server_uses_no_name_that_a_game_may_have():
    shared = {each.type for each in (*LOBBY_REQUESTS, *ROOM_REQUESTS, *LOBBY_PUSHES, *ROOM_PUSHES)}
    undotted = {name for name in shared if "." not in name}
    # A game may have its own `restart`, which then replaces the room's.
    assert undotted <= reserved.MESSAGE_TYPES | {"restart"}
    assert {field.alias for field in State.model_fields.values()} <= reserved.STATE_FIELDS | {ROOM_FACTS}


@settings(derandomize=True)
@given(st.text("$_rRoOmM", max_size=7))
@example(ROOM_FACTS)
def test_no_field_of_a_view_becomes_the_key_of_the_facts(name):
    assert to_camel(name) != ROOM_FACTS


@pytest.fixture(scope="module")
def url(make_module_stack):
    return make_module_stack(workers=["tempting"], game_files=Path(__file__).with_name("tempting.py")).url


@pytest.mark.parametrize("binary", [False, True])
async def test_a_game_with_the_tempting_names_plays(url, binary):
    async with Client(url, binary=binary) as ann, Client(url) as bob:
        gid = (await ann.request("newgame", game="tempting"))["gid"]
        await ann.join(gid)
        await bob.join(gid)
        for turn, kind in enumerate(TYPES, 1):
            numbers = {name: 100 * turn + place for place, name in enumerate(NAMES)}
            assert await ann.request(kind, gid=gid, **numbers) == {"result": True}
            for player in ann, bob:
                assert await player.next(kind) == {"gid": gid, **numbers}
                state = await player.next("state", **numbers)
                assert state["owner"] == ann.uid and kind in state["actions"]
                assert state["$Room"] == "mine" and state[ROOM_FACTS]["underWay"]
