"""Pydantic's errors as sentences that a page can translate."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails
from pydantic_core.core_schema import ErrorType

from rumpus.labels import label_of
from rumpus.messages.sentences import Sentence

# An assertion's words, like those of a custom error, are the game's own.
_WORDED_BY_PYDANTIC = frozenset(get_args(ErrorType)) - {"assertion_error", "value_error"}


def sentence_for(error: ErrorDetails, model: type[BaseModel] | None) -> Sentence:
    """Its `message` is for a programmer, and its template is for a player who has filled in a form."""
    if error["type"] == "value_error" and (cause := error.get("ctx", {}).get("error")):
        given = [each for each in getattr(cause, "args", ()) if isinstance(each, Sentence)]
        return given[0] if given else Sentence(str(cause))
    path = ".".join(str(part) for part in error["loc"])[:80] or "data"
    problem = "Input should be an object" if error["type"] == "model_type" else error["msg"]
    message = f"{path}: {problem}."
    if error["type"] not in _WORDED_BY_PYDANTIC:
        return Sentence(message)
    label = _label_at(error["loc"], model)
    # A path may hold what the sender typed, so it is not to be looked up.
    sentence = _about(Sentence(label) if label else path, error["type"], error.get("ctx", {}))
    sentence.message = message
    return sentence


def _about(field: Sentence | str, kind: str, context: dict[str, Any]) -> Sentence:
    match kind, context:
        case "missing", _:
            # Translators: {field} is the label of a field in a form, here and in the texts like this one.
            return Sentence("{field}: This must be filled in.", field=field)
        case "greater_than_equal", {"ge": limit}:
            return Sentence("{field}: This must be at least {limit}.", field=field, limit=limit)
        case "greater_than", {"gt": limit}:
            return Sentence("{field}: This must be more than {limit}.", field=field, limit=limit)
        case "less_than_equal", {"le": limit}:
            return Sentence("{field}: This must be at most {limit}.", field=field, limit=limit)
        case "less_than", {"lt": limit}:
            return Sentence("{field}: This must be less than {limit}.", field=field, limit=limit)
        case "string_too_short", {"min_length": count}:
            return Sentence.plural(
                "{field}: This needs at least {count} character.",
                "{field}: This needs at least {count} characters.",
                count,
                field=field,
            )
        case "string_too_long", {"max_length": count}:
            return Sentence.plural(
                "{field}: This may have at most {count} character.",
                "{field}: This may have at most {count} characters.",
                count,
                field=field,
            )
        case "too_short", {"min_length": count}:
            return Sentence.plural(
                "{field}: This needs at least {count} item.",
                "{field}: This needs at least {count} items.",
                count,
                field=field,
            )
        case "too_long", {"max_length": count}:
            return Sentence.plural(
                "{field}: This may have at most {count} item.",
                "{field}: This may have at most {count} items.",
                count,
                field=field,
            )
        case "int_type" | "int_parsing" | "int_from_float", _:
            return Sentence("{field}: This must be a whole number.", field=field)
        case "literal_error" | "enum", _:
            return Sentence("{field}: This must be one of the choices.", field=field)
    return Sentence("{field}: This is not valid.", field=field)


def _label_at(location: tuple[int | str, ...], model: type[BaseModel] | None) -> str | None:
    """The label of the innermost declared field. A location also holds indexes, keys and unions' members."""
    label, models = None, [model] if model else []
    for part in location:
        fields = {each.alias or name: each for inner in models for name, each in inner.model_fields.items()}
        if isinstance(part, str) and part in fields:
            label = label_of(part, fields[part].title)
            models = list(_models_in(fields[part].annotation))
    return label


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)
