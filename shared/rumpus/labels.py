"""What the default page calls a field."""

import re

_BETWEEN_WORDS = re.compile("(?<=[a-z])(?=[A-Z])|_")


def humanize(name: str) -> str:
    """`mineCount` is "Mine count". The page does the same, so both find one text in the game's catalog."""
    words = _BETWEEN_WORDS.sub(" ", name).lower()
    return words[:1].upper() + words[1:]


def label_of(name: str, title: str | None) -> str:
    """A field's title, unless that is the one which pydantic makes up, with its words run together."""
    made_up = name.title().replace("_", " ").strip()
    return title if title and title != made_up else humanize(name)
