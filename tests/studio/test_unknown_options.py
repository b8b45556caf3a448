"""Which keys of a room's options count as unknown."""

from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import AliasChoices, ConfigDict, Field, model_validator
from pydantic_core import to_json
from typing_extensions import TypedDict

from rumpus.game import Model, Properties, Refused
from rumpus.unknown_options import known_options, unknown_options


class Timed(Model):
    kind: Literal["timed"] = "timed"
    move_seconds: int = 30


class Counted(Model):
    kind: Literal["counted"] = "counted"
    moves: int = 40


class Notes(Model):
    model_config = ConfigDict(extra="allow")

    clock: Timed = Timed()


@dataclass
class Corner:
    x: int = 0


class Colors(TypedDict, total=False):
    light: str


class Options(Properties):
    x_count: int = 9
    lives: int = Field(default=1, validation_alias=AliasChoices("hearts", "lives"))
    clock: Timed | None = None
    stages: list[Timed] = []
    by_seat: dict[int, Timed] = {}
    either: Timed | Counted = Timed()
    tagged: Timed | Counted = Field(default=Timed(), discriminator="kind")
    notes: Notes = Notes()
    corner: Corner = Corner()
    colors: Colors = {}
    handicaps: dict[str, int] = {}


class Open(Properties):
    model_config = ConfigDict(extra="allow")

    clock: Timed = Timed()


class Renamed(Properties):
    size: int = 9

    @model_validator(mode="before")
    @classmethod
    def _read_the_old_name(cls, data):
        return {"size" if name == "width" else name: value for name, value in data.items()}


@pytest.mark.parametrize(
    ("model", "given", "unknown"),
    [
        (Options, {}, []),
        (Options, {"xCount": 16, "hearts": 2, "handicaps": {"anyone": 1}}, []),
        (Options, {"x_count": 16, "size": 3}, ["x_count", "size"]),
        (Options, {"xCount": 16, "x_count": 16}, ["x_count"]),
        (Options, {"clock": {"move_seconds": 5}}, ["clock.move_seconds"]),
        (Options, {"stages": [{}, {"pause": 5}]}, ["stages.1.pause"]),
        (Options, {"bySeat": {"2": {"pause": 5}}}, ["bySeat.2.pause"]),
        (Options, {"either": {"moves": 5}}, []),
        (Options, {"either": {"moves": 5, "pause": 5}}, ["either.pause"]),
        (Options, {"tagged": {"kind": "timed", "timed": 1, "moves": 5}}, ["tagged.timed", "tagged.moves"]),
        (Options, {"notes": {"anything": 1}}, []),
        (Options, {"notes": {"anything": 1, "clock": {"pause": 5}}}, ["notes.clock.pause"]),
        (Options, {"corner": {"x": 1, "z": 2}}, ["corner.z"]),
        (Options, {"colors": {"light": "red", "dark": "blue"}}, ["colors.dark"]),
        (Open, {"anything": {"at": "all"}}, []),
        (Open, {"anything": 1, "clock": {"pause": 5}}, ["clock.pause"]),
        (Renamed, {"width": 5, "height": 5}, ["height"]),
        (Properties, {"size": 3}, ["size"]),
    ],
)
def test_a_key_is_unknown_if_the_game_would_drop_it(model, given, unknown):
    assert unknown_options(model, to_json(given)) == unknown


def test_invalid_options_are_refused():
    with pytest.raises(Refused, match="xCount"):
        unknown_options(Options, b'{"xCount": "many"}')


def test_the_known_options_have_their_names_on_the_wire():
    assert known_options(Options)[:5] == ["xCount", "hearts", "clock", "stages", "bySeat"]
    assert known_options(Properties) == []
