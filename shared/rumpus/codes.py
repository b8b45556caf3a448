"""Room codes."""

import re
import secrets
from urllib.parse import unquote

from rumpus.folding import fold

# No two look alike, and with no vowels a code spells no word.
ALPHABET = "CDFGHJKMNPQRTVWXY2345789"
_SEPARATORS = re.compile(r"[\s\-\u2010-\u2015\u2212]+")
_CODE = re.compile(f"[{ALPHABET}]{{6,16}}")
_LONGEST_MESSAGE = 2000


def new_code(length: int = 6) -> str:
    number = secrets.randbelow(len(ALPHABET) ** length)
    return "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(length))


def read_code(typed: str) -> str | None:
    """The code that a player meant, or None if no room could have it.

    It may come as a link, or with the punctuation and the words of the message that it was passed on in.
    """
    code = _SEPARATORS.sub("", typed).upper()
    if _CODE.fullmatch(code):
        return code
    if len(typed) > _LONGEST_MESSAGE:
        return None
    before, link, after = fold(unquote(typed)).upper().partition("/R/")
    words = re.findall("[A-Z0-9]+", re.split("[/?#]", after)[0] if link else before)
    found = set(filter(_CODE.fullmatch, words[:1] if link else words)) or {"".join(words)}
    code = found.pop()
    return code if _CODE.fullmatch(code) and not found else None
