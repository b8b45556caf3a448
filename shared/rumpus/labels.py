"""What the default page calls a field."""

import re

_BETWEEN_WORDS = re.compile("(?<=[a-z])(?=[A-Z])|_")


def humanize(name: str) -> str:
    """`mineCount` is "Mine count". The page does the same, so both find one text in the game's catalog."""
    words = _BETWEEN_WORDS.sub(" ", name).lower()
    return words[:1].upper() + words[1:]
