"""What every message is made of."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import to_json

from rumpus.messages.refusals import Refused


class Model(BaseModel):
    """Data that crosses the wire: `last_move` in Python is `lastMove` there."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    @classmethod
    def from_wire(cls, json: bytes) -> Self:
        """Read a client's data, or refuse it as `invalid`."""
        try:
            # Strictness reaches nested models only when it is asked for in the call.
            checked: Self = cls.__pydantic_validator__.validate_json(json, strict=True, by_name=False)
        except ValidationError as error:
            raise Refused.because_of(error, cls) from None
        return checked

    def to_wire(self) -> dict[str, Any]:
        data: dict[str, Any] = self.__pydantic_serializer__.to_python(self, mode="json")
        return data


class Message(Model):
    """A model with a `type`: its class name in lower case, unless it sets one."""

    type: ClassVar[str]
    _type_as_json: ClassVar[bytes]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "type" not in cls.__dict__:
            cls.type = cls.__name__.lower()
        cls._type_as_json = to_json(cls.type)


class Request(Message):
    """A request to a room. On the wire it also carries the room's `gid`."""

    round: SkipJsonSchema[int | None] = None
    """Refused as `stale` unless this is the room's round."""


class Push(Message):
    """What the server sends unasked. One from a room also carries its `gid`."""
