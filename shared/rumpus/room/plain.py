"""A game's fields for storing. Most can be packed as they stand, which is cheaper than serialising them."""

from functools import cache, cached_property
from typing import Any

from pydantic import BaseModel

# Of pydantic's core schemas, those whose values its serializer only copies.
_SCALARS = {"none", "bool", "int", "float", "str", "bytes", "literal"}
_CONTAINERS = {"list", "tuple", "dict", "nullable", "default", "model", "model-fields", "model-field"}
_PARTS = ("schema", "items_schema", "keys_schema", "values_schema")
_CUSTOM = (
    "serialization",
    "serialization_exclude",
    "serialization_exclude_if",
    "computed_fields",
    "root_model",
)


def fields_of(instance: BaseModel) -> Any:
    held = instance.__dict__
    # A rule may have added an attribute with a leading underscore, which is not stored.
    if len(held) == _size_if_plain(type(instance)):
        return held
    return instance.__pydantic_serializer__.to_python(instance, by_alias=False)


@cache
def _size_if_plain(model: type[BaseModel]) -> int | None:
    return len(model.model_fields) if is_plain(model) else None


def is_plain(model: type[BaseModel]) -> bool:
    """Whether serialising an instance would give just its `__dict__`, and so on for the models in it."""
    return _only_copied(model.__pydantic_core_schema__)


def _only_copied(schema: Any) -> bool:
    if isinstance(schema, list):
        return all(map(_only_copied, schema))
    if schema["type"] not in _SCALARS | _CONTAINERS or any(map(schema.get, _CUSTOM)):
        return False
    if schema["type"] == "model" and _holds_more_than_fields(schema["cls"]):
        return False
    parts = [schema[name] for name in _PARTS if name in schema]
    return _only_copied([*parts, *schema.get("fields", {}).values()])


def _holds_more_than_fields(model: type[BaseModel]) -> bool:
    members = [member for ancestor in model.__mro__ for member in vars(ancestor).values()]
    caches = any(isinstance(member, cached_property) for member in members)
    return caches or model.model_config.get("extra") == "allow"
