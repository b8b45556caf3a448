"""Whether a guess names the secret word."""

import re
import unicodedata

from rumpus.folding import fold

# How these are written out on a keyboard that lacks them: München is Munchen, but also Muenchen.
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj", "&": "and"})
_APOSTROPHES = "`ʹʻʼʽʾʿ"
# Punctuation that makes another word of it: C# is not C, nor is 1.5 15.
_MEANINGFUL_PUNCTUATION = re.compile(r"(?<=\w)#|(?<=\d)[.,](?=\d\d?(?!\d))")


def is_same_word(guess: str, word: str) -> bool:
    return not _spellings(guess).isdisjoint(_spellings(word))


def _spellings(word: str) -> set[str]:
    return {_without_punctuation(word), _without_punctuation(word.lower().translate(_WRITTEN_OUT))}


def _without_punctuation(word: str) -> str:
    # NUL is no punctuation, so it keeps the place of any that matters.
    protected = _MEANINGFUL_PUNCTUATION.sub("\0", fold(word))
    return "".join(character for character in protected if not _is_punctuation_or_space(character))


def _is_punctuation_or_space(character: str) -> bool:
    return unicodedata.category(character)[0] in "PZ" or character in _APOSTROPHES
