"""Room codes."""

import re
import secrets

# No two look alike, and with no vowels a code spells no word.
ALPHABET = "CDFGHJKMNPQRTVWXY2345789"
_SEPARATORS = re.compile(r"[\s\-\u2010-\u2015\u2212]+")
_CODE = re.compile(f"[{ALPHABET}]{{6,16}}")


def new_code(length: int = 6) -> str:
    number = secrets.randbelow(len(ALPHABET) ** length)
    return "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(length))


def read_code(typed: str) -> str | None:
    """The code that a player meant, or None if no room could have it."""
    code = _SEPARATORS.sub("", typed).upper()
    return code if _CODE.fullmatch(code) else None
