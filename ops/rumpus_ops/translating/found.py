"""What a search of one file gives."""

import re
from collections.abc import Collection
from typing import NamedTuple

from rumpus.messages.sentences import PLACEHOLDER

GLUED = "this cannot be translated; write one whole text, with {placeholders} for its values"
_LINES_FROM_NOTE = 4
"""A formatter may put a call some lines below the start of its statement."""


class Text(NamedTuple):
    line: int
    text: str | tuple[str, str]
    """A pair is a singular and its plural."""
    context: str | None = None
    note: str = ""


class Problem(NamedTuple):
    line: int
    problem: str


def unfilled(text: Text, given: Collection[str]) -> list[Problem]:
    """The placeholders that a call has no value for. A plural's `count` is an argument of its own."""
    forms, given = (text.text, {"count", *given}) if isinstance(text.text, tuple) else ([text.text], given)
    names = dict.fromkeys(PLACEHOLDER.findall(" ".join(forms)))
    return [Problem(text.line, f"no value is given for {{{name}}}") for name in names if name not in given]


def with_notes(texts: list[Text], source: str, comment: str) -> list[Text]:
    """Gives each comment that starts with `Translators:` to the next text."""
    texts = sorted(texts, key=lambda each: each.line)
    for found in re.finditer(rf"{comment} *Translators:(.*(?:\n\s*{comment}.*)*)", source):
        last_line = source.count("\n", 0, found.end()) + 1
        note = " ".join(re.sub(rf"\n\s*{comment}", " ", found[1]).split())
        for index, text in enumerate(texts):
            if last_line < text.line <= last_line + _LINES_FROM_NOTE:
                texts[index] = text._replace(note=note)
                break
    return texts
