"""Text in a form that does not depend on the keyboard that typed it."""

import unicodedata
from functools import lru_cache

from anyascii import anyascii


def fold(text: str) -> str:
    """The text without case, width, invisible characters or optional accents.

    Only Latin letters are transliterated: 猫 and 毛 are both Mao, and are different words.
    """
    return "".join(map(_plain, unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("LATIN"):
        return anyascii(character).lower() or character
    # Greek drops its accents in capitals, and most drop the dots of ё. Elsewhere accents are spelling.
    if name.startswith("GREEK") or character == "ё":
        return unicodedata.normalize("NFD", character)[0]
    unseen = unicodedata.category(character) == "Cf" or name.startswith("VARIATION SELECTOR")
    return "" if unseen or "\u0300" <= character <= "\u036f" else character
