"""Whether a guess names the secret word."""

import re
import unicodedata

from rumpus.folding import fold

# How these are written out on a keyboard that lacks them: München is Munchen, but also Muenchen.
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj", "&": "and"})
_APOSTROPHES = "`ʹʻʼʽʾʿ"
# Punctuation that makes another word of it: C# is not C, nor is 1.5 15.
_TELLING = re.compile(r"(?<=\w)#|(?<=\d)[.,](?=\d\d?(?!\d))")


def is_same_word(guess: str, word: str) -> bool:
    return not _spellings(guess).isdisjoint(_spellings(word))


def _spellings(word: str) -> set[str]:
    return {_bare(word), _bare(word.lower().translate(_WRITTEN_OUT))}


def _bare(word: str) -> str:
    marked = _TELLING.sub("\0", fold(word))
    return "".join(c for c in marked if unicodedata.category(c)[0] not in "PZ" and c not in _APOSTROPHES)
