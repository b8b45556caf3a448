"""From stored fields to a game."""

from typing import Any

import msgspec
from pydantic import TypeAdapter, ValidationError

from rumpus.game import Game
from rumpus.room.storage.fields.tags import Reader
from rumpus.room.storage.fields.unknown import UnknownFields

_UNDECLARED = {"extra_forbidden", "unexpected_keyword_argument"}


def load(packed: bytes | msgspec.Raw, rules: type[Game], version: int) -> Game:
    """Read the fields that this version of the game stored, and keep any that `rules` does not declare."""
    reader = Reader(rules.__module__)
    unknown = UnknownFields()

    def validate_and_keep(validator: Any, data: Any) -> Any:
        made = _validate(validator, data)
        unknown.collect(made, data)
        return made

    fields = reader.unpack(packed)
    for older in range(version, rules.spec.version):
        fields = rules.upgrade(fields, older)
    fields = reader.make_objects(fields, validate_and_keep)
    game: Game = validate_and_keep(rules.__pydantic_validator__, fields)
    unknown.attach_to(game)
    return game


def trial_load(packed: bytes, rules: type[Game]) -> Game:
    """What `load` would give for fields that were just packed, as a rule would see it."""
    reader = Reader(rules.__module__)
    fields = reader.make_objects(reader.unpack(packed), _validate)
    game: Game = _validate(rules.__pydantic_validator__, fields)
    return game


def _validate(validator: TypeAdapter[Any] | Any, data: Any) -> Any:
    try:
        return validator.validate_python(data, by_name=True)
    except ValidationError as error:
        if _UNDECLARED.isdisjoint(each["type"] for each in error.errors()):
            raise
    # A model that forbids other fields must still be served beside the release that adds one.
    return validator.validate_python(data, by_name=True, extra="ignore")
