"""Room codes."""

import re
import secrets
import unicodedata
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

    It may come as a URL, or with the punctuation and the words of the message that it was passed on in,
    and in the letters and digits of another keyboard.
    """
    code = _SEPARATORS.sub("", typed).upper()
    if _CODE.fullmatch(code):
        return code
    if len(typed) > _LONGEST_MESSAGE:
        return None
    before, room_path, after = _with_ascii_digits(fold(unquote(typed))).upper().partition("/R/")
    if room_path:
        words = re.findall("[A-Z0-9]+", re.split("[/?#]", after)[0])
        candidates = words[:1]
    else:
        words = re.findall("[A-Z0-9]+", before)
        candidates = words
    found: set[str] = {word for word in candidates if _CODE.fullmatch(word)}
    if len(found) > 1:
        return None
    if found:
        return found.pop()
    # Punctuation may have split the code into several words.
    joined = "".join(words)
    return joined if _CODE.fullmatch(joined) else None


def _with_ascii_digits(text: str) -> str:
    return re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)
