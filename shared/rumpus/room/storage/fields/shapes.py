"""What a state is made of: scalars, collections, and objects with fields."""

import dataclasses
from collections import deque
from functools import cache
from typing import Any

from pydantic import BaseModel

SCALARS = frozenset({type(None), bool, int, float, str, bytes})
SEQUENCES = (list, tuple, deque)
SETS = (set, frozenset)


@cache
def stored_names(kind: type) -> tuple[str, ...] | None:
    """The fields of a model or dataclass, less those that it excludes. None for any other class."""
    declared = getattr(kind, "__pydantic_fields__", None)
    if declared is not None:
        return tuple(name for name, field in declared.items() if not field.exclude)
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return None


def fields_of(value: Any) -> dict[str, Any] | None:
    """What a model or dataclass stores. None for any other value."""
    names = stored_names(type(value))  # type: ignore[arg-type]
    if names is None:
        return None
    found = {name: getattr(value, name, None) for name in names}
    if isinstance(value, BaseModel) and value.__pydantic_extra__:
        found.update(value.__pydantic_extra__)
    return found


@cache
def is_plain(model: type[BaseModel]) -> bool:
    """Whether `==` tells if its fields came back whole: all are typed, and no class redefines it."""
    return _is_plain(model.__pydantic_core_schema__)


_PLAIN_SCHEMAS = {
    *("none", "bool", "int", "float", "str", "bytes", "literal", "enum", "nullable", "default"),
    *("list", "tuple", "set", "frozenset", "dict", "model", "model-fields", "model-field"),
    *("definitions", "definition-ref", "function-before", "function-after"),
    *("named-tuple", "named-tuple-field"),
}


def _is_plain(schema: Any) -> bool:
    kind = schema["type"]
    if kind not in _PLAIN_SCHEMAS or (kind == "model" and schema["cls"].__eq__ is not BaseModel.__eq__):
        return False
    if kind in ("list", "set", "frozenset", "dict") and schema.keys().isdisjoint(
        ("items_schema", "values_schema")
    ):
        return False
    if schema.get("config", {}).get("extra_fields_behavior") == "allow":
        return False
    members = schema.get("fields", ())
    inner = [*(members.values() if isinstance(members, dict) else members), *schema.get("definitions", ())]
    for name in "schema", "items_schema", "keys_schema", "values_schema":
        found = schema.get(name, [])
        inner += found if isinstance(found, list) else [found]
    return all(map(_is_plain, inner))
