"""A sentence for a player, with what their page needs in order to translate it."""

import re
from contextlib import suppress
from typing import Any, Self

from pydantic_core import to_json

PLACEHOLDER = re.compile(r"\{(\w+)\}", re.ASCII)
LONGEST_VALUE = 1000
"""A longer value is cut, since a room may have to remember the sentence."""
_LARGEST_STRUCTURE = 3000
"""A list or a sentence of more bytes is sent as text. This bounds how deep sentences nest, too."""


class Sentence:
    """`Sentence("{name} has won.", name=name)`. Its `str` is the sentence as written, with the values put in.

    A value is a text, a number, a `Sentence`, which is translated too, or a list of these.
    """

    __slots__ = ("message", "template", "values")

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = self.message = template
        self.values: dict[str, Any] = values
        if values:
            self.values = {name: _on_the_wire(value) for name, value in values.items()}
            self.message = _filled(template, self.values)

    @classmethod
    def plural(cls, one: str, other: str, count: int, /, **values: object) -> Self:
        """A sentence that depends on a number, which fills `{count}`."""
        sentence = cls(one, **{"count": count, **values})
        if count != 1:
            sentence.message = _filled(other, sentence.values)
        return sentence

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> Self:
        sentence = cls(fields.get("template") or fields["message"])
        sentence.message = fields["message"]
        sentence.values = fields.get("values") or {}
        return sentence

    def to_wire(self) -> dict[str, Any]:
        """A sentence with no values is its own template, so only its `message` is sent."""
        if not self.values and self.template == self.message:
            return {"message": self.message}
        return {"message": self.message, "template": self.template, "values": self.values}

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"Sentence({self.message!r})"


def _filled(template: str, values: dict[str, object]) -> str:
    return PLACEHOLDER.sub(lambda found: _as_written(values.get(found[1], found[0])), template)


def _as_written(sent: object) -> str:
    if isinstance(sent, list):
        return ", ".join(map(_as_written, sent))
    return str(sent["message"] if isinstance(sent, dict) else sent)


def _on_the_wire(value: object) -> object:
    """Whatever a game gives, this can be sent and stored."""
    sent = list(map(_item, value)) if isinstance(value, list | tuple) else _item(value)
    if not isinstance(sent, list | dict):
        return sent
    with suppress(ValueError):
        if len(to_json(sent)) <= _LARGEST_STRUCTURE:
            return sent
    return _text(_as_written(sent))


def _item(value: object) -> object:
    if isinstance(value, Sentence):
        return value.to_wire()
    # A browser's numbers are exact only so far.
    if isinstance(value, int | float) and type(value) in (int, float) and abs(value) < 2**53:
        return value
    return _text(value)


def _text(value: object) -> str:
    try:
        text = str(value)
    except ValueError:
        return "…"  # Python will not write an integer of thousands of digits.
    if len(text) > LONGEST_VALUE:
        text = f"{text[:LONGEST_VALUE]}…"
    return text.encode(errors="replace").decode()
