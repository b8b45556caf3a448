"""Whatever is stored comes back whole, and what would not is refused."""

import dataclasses
import math
from collections import deque
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict, Field, create_model

from rumpus.game import Game, Seats, Spec
from rumpus.room.limits import Unstorable
from rumpus.room.state import RoomState
from rumpus.room.storage import snapshot


class Suit(Enum):
    HEARTS = 1


class Cell(NamedTuple):
    x: int
    y: int


class Piece(BaseModel):
    at: int = 0


class King(Piece):
    checked: bool = False


class Rook(BaseModel):
    at: int = 0


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")
    at: int = 0


@dataclasses.dataclass
class Plain:
    at: int = 0


def game_with(**annotations):
    fields = {name: (annotation, None) for name, annotation in annotations.items()}
    rules = create_model("Sample", __base__=Game, __module__=__name__, **fields)
    rules.spec = Spec(name="sample", title="Sample", seats=Seats(1, 1))
    return rules


def store(game):
    return snapshot.dump(RoomState("ABC234"), game)


def round_trip(annotation, value):
    rules = game_with(field=annotation)
    game = rules()
    game.field = value
    return snapshot.load(store(game), rules)[1].field


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (dict[tuple[int, int], str], {(1, 2): "x"}),
        (dict[Cell, Suit], {Cell(1, 2): Suit.HEARTS}),
        (dict[frozenset[str], int], {frozenset("a"): 1}),
        (set[tuple[int, int]], {(1, 2)}),
        (list[Piece], [Piece(), King(checked=True)]),
        (Piece | Rook, Rook(at=3)),
        (deque[int], deque([1], maxlen=3)),
        (dict[date, Decimal], {date(2026, 1, 2): Decimal("0.10")}),
        (int, -(2**70)),
        (float, math.nan),
        (list[float], [math.inf, math.nan]),
        (Any, {(1, 2): {Suit.HEARTS}, "piece": Plain(2)}),
    ],
)
def test_ordinary_python_simply_works(annotation, value):
    assert repr(round_trip(annotation, value)) == repr(value)


keys = st.recursive(
    st.none() | st.integers() | st.text(max_size=3), lambda key: st.tuples(key, key), max_leaves=3
)
values = st.recursive(
    keys | st.binary(max_size=3) | st.floats(allow_nan=False) | st.frozensets(keys, max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(values)
def test_any_plain_value_comes_back(value):
    assert round_trip(Any, value) == value


@pytest.mark.parametrize(
    ("annotation", "value"),
    [(int, 2.5), (str, None), (list[int], ["secret"]), (Any, object()), (str, "\ud800"), (float, 2**53 + 1)],
)
def test_what_would_not_come_back_is_refused_by_name(annotation, value):
    with pytest.raises(Unstorable, match=r"^Sample\.field ") as refused:
        round_trip(annotation, value)
    assert "secret" not in str(refused.value)


def test_a_constraint_that_a_rule_breaks_is_named_at_its_depth():
    class Purse(BaseModel):
        coins: int = Field(default=0, ge=0)

    purse = Purse()
    purse.coins = -1
    with pytest.raises(Unstorable, match=r"Sample\.field\.coins"):
        round_trip(dict[str, Purse], {"ann": purse})


@pytest.mark.parametrize("older", [Piece, Strict, Plain, Piece | int], ids=str)
def test_older_code_keeps_the_fields_that_it_does_not_know(older):
    new, old = game_with(pieces=dict[str, list[King]], pot=int), game_with(pieces=dict[str, list[older]])
    written = new(pieces={"ann": [King(at=1), King(at=2, checked=True)]}, pot=7)
    game = snapshot.load(store(written), old)[1]
    game.pieces["ann"].reverse()
    game.pieces["ann"][0].at = 5
    back = snapshot.load(store(game), new)[1]
    assert (back.pieces, back.pot) == ({"ann": [King(at=5, checked=True), King(at=1)]}, 7)
