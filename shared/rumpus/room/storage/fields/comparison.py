"""Where a state that has been loaded differs from the one that was stored.

`==` will not do. It fails on NaN and on private attributes, a class may redefine it, and it takes a member
of a `StrEnum` for its text.
"""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from pydantic_core import to_json

from rumpus.room.storage.fields.shapes import SCALARS, SEQUENCES, SETS, fields_of


class Difference(NamedTuple):
    path: tuple[str, ...]
    """The path to the difference. It holds only names of fields, since a dict's key may be a secret."""
    lost: bool
    """False if the same values came back in another type, such as a tuple's in a list."""


Found = tuple[Difference, ...]
_LOST: Found = (Difference((), lost=True),)
_RETYPED: Found = (Difference((), lost=False),)
_COLLECTIONS = (*SEQUENCES, *SETS)


def differences(meant: Any, loaded: Any) -> Found:
    kind = type(meant)
    if kind in SCALARS and meant == loaded:
        return ()
    if kind is not type(loaded):
        if isinstance(meant, dict) and type(loaded) is dict:
            # A `Counter` or the like, which pydantic makes a dict however it is stored.
            return _in_mappings(meant, loaded)
        return _RETYPED + _across_types(meant, loaded)
    if kind is list:
        return _in_order(meant, loaded)
    if isinstance(meant, dict):
        return _in_mappings(meant, loaded)
    if (fields := fields_of(meant)) is not None:
        return _in_fields(fields, fields_of(loaded) or {})
    if isinstance(meant, _COLLECTIONS):
        found = _in_collections(meant, loaded)
        if isinstance(meant, deque) and meant.maxlen != loaded.maxlen:
            found += _RETYPED
        return found
    return () if _same_leaves(meant, loaded) else _LOST


def _across_types(meant: Any, loaded: Any) -> Found:
    if isinstance(meant, _COLLECTIONS) and isinstance(loaded, _COLLECTIONS):
        return _in_collections(meant, loaded)
    if isinstance(meant, Mapping) and isinstance(loaded, Mapping):
        return _in_mappings(meant, loaded)
    if type(meant) is str and loaded is not None and not isinstance(loaded, str):
        # Text that was parsed, such as "3" in a field of `int`.
        return ()
    mine, theirs = fields_of(meant), fields_of(loaded)
    if mine is None and theirs is None:
        return () if _same_leaves(meant, loaded) or _as_json(meant) == _as_json(loaded) else _LOST
    if mine is not None and theirs is not None:
        return _in_fields(mine, theirs) if isinstance(meant, type(loaded)) else _LOST
    if mine is not None and isinstance(loaded, dict):
        return _in_fields(mine, loaded)
    if theirs is not None and isinstance(meant, dict):
        return _in_dict_for_model(meant, loaded, theirs)
    return () if _as_json(meant) == _as_json(loaded) else _LOST


def _in_fields(meant: dict[str, Any], loaded: dict[str, Any]) -> Found:
    found: list[Difference] = []
    for name, value in meant.items():
        if name not in loaded:
            found.append(Difference((name,), lost=True))
        elif value is not loaded[name]:
            for path, lost in differences(value, loaded[name]):
                found.append(Difference((name, *path), lost))
    return tuple(found)


def _in_dict_for_model(meant: dict[Any, Any], model: Any, fields: dict[str, Any]) -> Found:
    declared = getattr(model, "__pydantic_fields__", {})
    known = {field.alias: getattr(model, name) for name, field in declared.items()} | fields
    if not meant.keys() <= known.keys():
        return _LOST
    return _in_order(meant.values(), [known[key] for key in meant])


def _in_mappings(meant: Mapping[Any, Any], loaded: Mapping[Any, Any]) -> Found:
    keys, loaded_keys = list(meant), list(loaded)
    if keys != loaded_keys and meant.keys() <= loaded.keys():
        # A `TypedDict` comes back in the order of its declaration, and with its defaults.
        return _in_order(list(meant.values()), [loaded[key] for key in keys])
    return _in_order(keys, loaded_keys) + _in_order(list(meant.values()), list(loaded.values()))


def _in_collections(meant: Collection[Any], loaded: Collection[Any]) -> Found:
    if isinstance(meant, SETS) and isinstance(loaded, SETS) and meant == loaded:
        twins = {each: each for each in loaded}
        return _in_order(list(meant), [twins[each] for each in meant])
    if isinstance(meant, SETS) or isinstance(loaded, SETS):
        return _in_order(sorted(meant, key=_as_json), sorted(loaded, key=_as_json))
    return _in_order(meant, loaded)


def _in_order(meant: Collection[Any], loaded: Collection[Any]) -> Found:
    if len(meant) != len(loaded):
        return _LOST
    if SCALARS.issuperset(map(type, meant)) and meant == loaded:
        return ()
    return _distinct(map(differences, meant, loaded))


def _distinct(groups: Iterable[Found]) -> Found:
    return tuple({difference: None for group in groups for difference in group})


def _same_leaves(meant: Any, loaded: Any) -> bool:
    kind: Any = type(meant)
    same = meant == loaded
    cannot_tell = not isinstance(same, bool) or (kind.__eq__ is object.__eq__ and not isinstance(meant, Enum))
    if cannot_tell:
        # An array, say, or a `Random`. It got here through a serializer of the game's own, so trust that.
        return kind is type(loaded)
    both_nan = not same and meant != meant and loaded != loaded
    return bool(same or both_nan)


def _as_json(value: Any) -> bytes:
    """What a view would show of it. A member of an enum is like its value, and a date like its text."""
    if isinstance(value, bytes | bytearray):
        value = value.decode(errors="backslashreplace")
    return to_json(value, fallback=repr, bytes_mode="hex", by_alias=False)
