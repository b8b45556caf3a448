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
    if (declared := getattr(kind, "__pydantic_fields__", None)) is not None:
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
