"""A sentence for a player, with what their page needs in order to translate it."""

import re
from typing import Any, Self

PLACEHOLDER = re.compile(r"\{(\w+)\}", re.ASCII)


class Sentence:
    """`Sentence("{name} has won.", name=name)`. Its `str` is the sentence as written, with the values put in.

    A value is a text, a number, or a `Sentence`, which is translated too.
    """

    __slots__ = ("message", "template", "values")

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = {name: _on_the_wire(value) for name, value in values.items()}
        self.message = _filled(template, values)

    @classmethod
    def plural(cls, one: str, other: str, count: int, /, **values: object) -> Self:
        """A sentence that depends on a number, which fills `{count}`."""
        values = {"count": count, **values}
        sentence = cls(one, **values)
        if count != 1:
            sentence.message = _filled(other, values)
        return sentence

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> Self:
        sentence = cls(fields.get("template") or fields["message"])
        sentence.message = fields["message"]
        sentence.values = fields.get("values") or {}
        return sentence

    def to_wire(self) -> dict[str, Any]:
        """A sentence with no values is its own template, so only its `message` is sent."""
        if self.template == self.message:
            return {"message": self.message}
        return {"message": self.message, "template": self.template, "values": self.values}

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"Sentence({self.message!r})"


def _filled(template: str, values: dict[str, object]) -> str:
    if not values:
        return template
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)


def _on_the_wire(value: object) -> object:
    if isinstance(value, Sentence):
        return value.to_wire()
    # A browser's numbers are exact only so far.
    if isinstance(value, int | float) and type(value) in (int, float) and abs(value) < 2**53:
        return value
    return str(value)
