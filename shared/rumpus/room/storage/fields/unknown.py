"""Fields that were stored by other code, which this code does not declare and must store again.

Each stays with the object that it was read for, out of sight of rules, views and `==`. So it moves with
that object, and goes only when a rule throws the object away.
"""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, RootModel, ValidationError

from rumpus.game import Game
from rumpus.room.storage.fields.shapes import SCALARS, SEQUENCES, fields_of

_OF_OBJECT = "_rumpus_unknown_fields"
_OF_GAME = "_rumpus_all_unknown_fields"


class UnknownFields:
    """The undeclared fields that one game was loaded with, at any depth."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        # For a `TypedDict` or a class with slots. Holding the object keeps its id from being used again.
        self._by_id: dict[int, tuple[object, dict[str, Any]]] = {}

    @classmethod
    def within(cls, game: Game) -> "UnknownFields | None":
        return vars(game).get(_OF_GAME)

    def attach_to(self, game: Game) -> None:
        if self.names:
            vars(game)[_OF_GAME] = self

    def collect(self, loaded: Any, read: Any) -> None:
        """Keep whatever is in the data that was read, and not in the value that was made from it."""
        for owner, data in _owners(loaded, read):
            if fields := _ignored(owner, data):
                self.names.update(key if isinstance(key, str) else "?" for key in fields)
                if hasattr(owner, "__dict__"):
                    # Here it survives `model_copy`.
                    vars(owner)[_OF_OBJECT] = fields
                else:
                    self._by_id[id(owner)] = owner, fields

    def of(self, owner: object) -> dict[str, Any]:
        if id(owner) in self._by_id:
            return self._by_id[id(owner)][1]
        fields: dict[str, Any] = getattr(owner, "__dict__", {}).get(_OF_OBJECT, {})
        return fields

    def missing_from(self, value: Any, written: Any) -> list[tuple[dict[str, Any], str, Any]]:
        """The unknown fields that `written` lacks, each as the dict that needs it, its name and its value."""
        return [
            (data, name, kept)
            for owner, data in _owners(value, written)
            for name, kept in self.of(owner).items()
            if name not in data
        ]


def unknown_names(game: Game) -> set[str]:
    """The names of the fields, at any depth, that this game was loaded with and does not declare."""
    unknown = UnknownFields.within(game)
    return unknown.names if unknown else set()


def _owners(value: Any, data: Any) -> Iterator[tuple[Any, dict[Any, Any]]]:
    """Each object or dict in a value, with the dict that stands for it in the value's plain data."""
    pairs: Iterator[tuple[Any, Any]] = iter(())
    if data is value:
        return
    if isinstance(data, dict) and not isinstance(value, RootModel):
        members = value if isinstance(value, dict) else fields_of(value)
        if members is None:
            return
        yield value, data
        if members is value and len(value) == len(data) and value.keys() != data.keys():
            pairs = zip(value.values(), data.values(), strict=True)
        else:
            pairs = ((member, data.get(key)) for key, member in members.items())
    elif isinstance(value, SEQUENCES) and isinstance(data, SEQUENCES):
        if not SCALARS.issuperset(map(type, value)):
            pairs = zip(value, data, strict=False)
    elif isinstance(value, RootModel):
        pairs = iter([(value.root, data)])
    for member, member_data in pairs:
        if type(member) not in SCALARS:
            yield from _owners(member, member_data)


def _ignored(owner: Any, data: dict[Any, Any]) -> dict[str, Any]:
    if isinstance(owner, dict):
        # A dict whose keys were converted, such as to an enum, has lost none.
        return {key: data[key] for key in data if key not in owner} if owner.keys() < data.keys() else {}
    names = data.keys() - (fields_of(owner) or ())
    if names and isinstance(owner, BaseModel):
        model = type(owner)
        names -= model.model_computed_fields.keys()
        if names:
            names_ignored = _ignored_by(model, data)
            if names_ignored is not None:
                names &= names_ignored
    return {name: value for name, value in data.items() if name in names}


def _ignored_by(model: type[BaseModel], data: dict[Any, Any]) -> set[str] | None:
    """Ask pydantic, since an alias or a validator may read a name that is not a field's."""
    try:
        return set(model.model_validate(dict(data), by_name=True, extra="allow").model_extra or ())
    except (ValidationError, AttributeError):
        return None
