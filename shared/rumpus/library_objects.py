"""What to tell an author whose game holds an object that pydantic cannot describe."""

from pydantic import PydanticSchemaGenerationError

HOW_TO_STORE = (
    "To store a library's object, declare it as Annotated[ItsClass, PlainValidator(load), "
    "PlainSerializer(save)], where save returns plain data and load makes the object again. "
    "See docs/game-reference.md#a-librarys-object"
)


def with_advice(error: PydanticSchemaGenerationError) -> TypeError:
    """Replace pydantic's advice to allow arbitrary types, which only puts the failure off until a step."""
    problem = error.message.partition(" Set `arbitrary_types_allowed")[0]
    return TypeError(f"{problem} {HOW_TO_STORE}")
