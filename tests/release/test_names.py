"""Whatever the server gains, a game keeps every name that the first release left to it."""

from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from rumpus.client import Client
from rumpus.game import Game, Model, Properties, Push, Request, reserved
from rumpus.messages.pushes import LOBBY_PUSHES, ROOM_FACTS, ROOM_PUSHES, State
from rumpus.messages.requests import LOBBY_REQUESTS, ROOM_REQUESTS
from tests.release.tempting import NAMES, TYPES


def test_a_shared_message_is_reserved_or_dotted():
    shared = {each.type for each in (*LOBBY_REQUESTS, *ROOM_REQUESTS, *LOBBY_PUSHES, *ROOM_PUSHES)}
    assert {name for name in shared if "." not in name} == reserved.MESSAGE_TYPES - {"error"} | {"restart"}


def test_state_gains_no_field_beside_the_rooms_facts():
    fields = {field.alias for field in State.model_fields.values()}
    assert fields | {"gid"} == reserved.STATE_FIELDS | {ROOM_FACTS}


@settings(derandomize=True)
@given(st.text("$_rRoOmM", max_size=7))
@example(ROOM_FACTS)
def test_no_field_of_a_view_becomes_the_key_of_the_facts(name):
    assert to_camel(name) != ROOM_FACTS


HOOKS = {"view", "begin", "act", "react", "admit", "hold_seconds", "catch_up", "upgrade"}
CONVERSIONS = {"from_wire", "to_wire"}


@pytest.mark.parametrize(
    ("parent", "taken"),
    [
        (Game, {"properties", "properties_model", *HOOKS}),
        (Model, CONVERSIONS),
        (Properties, CONVERSIONS),
        (Request, {"type", "_type_as_json", "round", *CONVERSIONS}),
        (Push, {"type", "_type_as_json", *CONVERSIONS}),
    ],
)
def test_a_class_that_games_extend_gains_no_attribute(parent, taken):
    """Make a new hook a `Spec` argument or an event, and a helper a function."""
    added = {*dir(parent), *parent.model_fields} - {*dir(BaseModel)}
    assert {name for name in added if not name.startswith("__")} == taken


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
                assert state["$Room"] == "mine" and isinstance(state.get(ROOM_FACTS, {}), dict)
