"""A game's fields for storing. Most can be packed as they stand, which is cheaper than serialising them."""

from functools import cache
from typing import Any

import msgpack
import msgspec
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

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


def pack_fields(instance: BaseModel) -> bytes:
    """As MessagePack, with the bytes that packing its `model_dump` would give."""
    held = instance.__dict__
    if len(held) == _size_if_plain(type(instance)):
        return _pack_plain(held)
    packed: bytes = _pack(_packable(instance))
    return packed


def _packable(value: object) -> Any:
    kind: type = type(value)
    size = _size_if_plain(kind)
    # It may also hold a cached property, or an attribute with a leading underscore, which are not stored.
    if size is not None and len(held := value.__dict__) == size:
        return held
    if isinstance(value, BaseModel):
        return value.__pydantic_serializer__.to_python(value, by_alias=False)
    return to_jsonable_python(value)


@cache
def _size_if_plain(kind: type) -> int | None:
    return len(kind.model_fields) if issubclass(kind, BaseModel) and is_plain(kind) else None


_pack = msgpack.Packer(default=_packable).pack
# Faster, but with its own forms for values that no plain model has, such as a datetime.
_pack_plain = msgspec.msgpack.Encoder(enc_hook=_packable).encode


def is_plain(model: type[BaseModel]) -> bool:
    """Whether serialising an instance would give just its `__dict__`, and so on for the models in it."""
    return _only_copied(model.__pydantic_core_schema__)


def _only_copied(schema: Any) -> bool:
    if isinstance(schema, list):
        return all(map(_only_copied, schema))
    if schema["type"] not in _SCALARS | _CONTAINERS or any(map(schema.get, _CUSTOM)):
        return False
    if schema["type"] == "model" and schema["cls"].model_config.get("extra") == "allow":
        return False
    parts = [schema[name] for name in _PARTS if name in schema]
    return _only_copied([*parts, *schema.get("fields", {}).values()])
