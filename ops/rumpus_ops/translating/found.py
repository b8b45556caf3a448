"""What a search of one file gives."""

import re
from typing import NamedTuple

_LINES_FROM_NOTE = 4
"""A formatter may put a call some lines below the start of its statement."""


class Text(NamedTuple):
    line: int
    text: str | tuple[str, str]
    """A pair is a singular and its plural."""
    context: str | None = None
    note: str = ""


class Glued(NamedTuple):
    """A text that is put together as the code runs, and so cannot be looked up."""

    line: int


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
