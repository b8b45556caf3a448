"""How a game's fields are stored."""

from collections import Counter, defaultdict, deque
from datetime import datetime, timedelta, timezone
from enum import Enum
from functools import cached_property
from http import HTTPStatus
from typing import Annotated, Literal

import msgpack
import msgspec
import pytest
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    RootModel,
    computed_field,
    model_serializer,
)
from pydantic_core import to_jsonable_python

from rumpus.game import Game, Model, Seats, Spec
from rumpus.room.state import Person, RoomState
from rumpus.room.storage import snapshot
from rumpus_games.tictactoe import TicTacToe


class Card(Model):
    face_value: int = 7
    suit: Literal["hearts", "spades"] | None = None


class Colour(Enum):
    RED = "red"


class Cached(BaseModel):
    size: int = 2

    @cached_property
    def area(self):
        return self.size**2

    def model_post_init(self, _):
        assert self.area == 4


class Computed(BaseModel):
    @computed_field
    def area(self) -> int:
        return 4


class Secretive(BaseModel):
    hint: str = Field(default="left out", exclude=True)


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Terse(BaseModel):
    size: int = 2

    @model_serializer
    def as_number(self):
        return self.size


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (list[Card], [Card(), Card(suit="spades")]),
        (dict[int, tuple[bytes, float]], {1: (b"\xff", 0.5)}),
        (Card | None, None),
        (set[int], {3}),
        (Colour, Colour.RED),
        (dict[str, Cached], {"a": Cached()}),
        (datetime, datetime(2026, 1, 2, tzinfo=timezone(timedelta(hours=2)))),
        (tuple[int, Secretive], (1, Secretive())),
        (Open, Open(more=1)),
        (Computed, Computed()),
        (RootModel[int], RootModel[int](4)),
    ],
)
def test_a_field_is_stored_as_pydantic_would(annotation, value):
    class Sample(Game):
        spec = Spec(name="sample", title="Sample", seats=Seats(1, 1))
        field: annotation = value

    game = Sample()
    stored = snapshot.dump(RoomState("ABC234"), game)
    assert msgpack.packb(game.model_dump(by_alias=False), default=to_jsonable_python) in stored


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (dict[str, int], Counter("aab")),
        (dict[str, list[int]], defaultdict(list, a=[1])),
        (tuple[int, int], Seats(2, 3)),
        (list[int], deque([1, 2])),
        (int, HTTPStatus.OK),
        *[(kind, type("Derived", (kind,), {})(7)) for kind in (int, float, str, bytes)],
        (dict[str, int], {type("Derived", (str,), {})("a"): 1}),
    ],
)
def test_a_rule_may_assign_a_kindred_type(annotation, value):
    class Sample(Game):
        spec = Spec(name="sample", title="Sample", seats=Seats(1, 1))
        field: annotation | None = None

    game, state = Sample(), RoomState("ABC234")
    empty = snapshot.dump(state, game)
    game.field = value
    stored = snapshot.dump(state, game)
    assert stored != empty
    assert snapshot.load(stored, Sample)[1] == Sample(field=value)


def test_an_undeclared_private_attribute_is_not_stored():
    game, state = TicTacToe(), RoomState("ABC234")
    before = snapshot.dump(state, game)
    game.properties._scratch = object()
    assert snapshot.dump(state, game) == before
    game._scratch = object()
    assert snapshot.dump(state, game) == before


def test_a_snapshot_with_fields_that_are_not_known_is_not_read_without_them():
    state = RoomState("ABC234", people={"ann": Person("ann", "Ann")})
    stored = snapshot.dump(state, TicTacToe())
    for grow in (lambda room: room.append("more"), lambda room: room[3][1]["ann"].append("more")):
        room = msgpack.unpackb(stored)
        grow(room)
        with pytest.raises(msgspec.ValidationError):
            snapshot.load(msgpack.packb(room), TicTacToe)


@pytest.mark.parametrize(
    ("annotation", "value"), [(list[Annotated[int, PlainSerializer(hex)]], [255]), (Terse, Terse())]
)
def test_a_serializer_whose_output_would_not_load_is_passed_over(annotation, value):
    class Sample(Game):
        spec = Spec(name="sample", title="Sample", seats=Seats(1, 1))
        field: annotation = value

    assert snapshot.load(snapshot.dump(RoomState("ABC234"), Sample()), Sample)[1].field == value
