"""Reads a list of word pairs as people paste it: from a note, a message or a spreadsheet."""

import csv
import re
import unicodedata

MAX_CHARACTERS = 10_000
MAX_PAIRS = 500
MAX_WORD = 40

Pair = tuple[str, str]

# Tabs and semicolons, and the commas and semicolons of Chinese, Japanese, Arabic and Ethiopic.
_TO_COMMA = str.maketrans(dict.fromkeys("\t;，；、､،؛፣፤", ","))
_LIST_MARK = re.compile(r"^(?:\d{1,3}[.)]|[-*•–])\s+")
# Marks that editors add unseen: byte-order, zero-width space, soft hyphen, and writing direction.
_UNSEEN = re.compile("[\ufeff\u200b\u00ad\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]")


class UnreadableError(ValueError):
    """The message says, to the person who typed it, what is wrong."""


def read_pairs(text: str) -> list[Pair]:
    """Return the pairs in order. A pair that is listed twice, either way round, counts once."""
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(f"A list may have at most {MAX_CHARACTERS:,} characters.")
    pairs: dict[frozenset[str], Pair] = {}
    for number, line in enumerate(re.split(r"\r\n|[\r\n\u2028]", text), start=1):
        try:
            if words := _split(line):
                pair = _pair(words)
                pairs.setdefault(frozenset(word.casefold() for word in pair), pair)
        except UnreadableError as error:
            raise UnreadableError(f"Line {number}: {error}") from None
        if len(pairs) > MAX_PAIRS:
            raise UnreadableError(f"Line {number}: a list may have at most {MAX_PAIRS} pairs.")
    if not pairs:
        raise UnreadableError("The list is empty. Put a pair on each line, such as: tea, coffee")
    return list(pairs.values())


def clean_pair(first: str, second: str) -> Pair:
    """Return two words as they are dealt, or refuse them."""
    pair = _clean_word(first), _clean_word(second)
    if pair[0].casefold() == pair[1].casefold():
        raise UnreadableError("the two words are the same.")
    return pair


def _split(line: str) -> list[str]:
    line = _LIST_MARK.sub("", _UNSEEN.sub("", line).strip()).translate(_TO_COMMA)
    cells = next(csv.reader([line], skipinitialspace=True))
    return [cell for cell in cells if cell.strip()]


def _pair(words: list[str]) -> Pair:
    if len(words) == 1:
        raise UnreadableError("two words are needed, with a comma, a semicolon or a tab between them.")
    if len(words) > 2:
        raise UnreadableError(
            f"there are {len(words)} words, and a pair has two. Put quotes around a word with a comma in it."
        )
    return clean_pair(*words)


def _clean_word(typed: str) -> str:
    word = unicodedata.normalize("NFC", " ".join(_UNSEEN.sub("", typed).split()))
    if len(word) > MAX_WORD:
        raise UnreadableError(f"a word may have at most {MAX_WORD} characters.")
    categories = {unicodedata.category(character) for character in word}
    if categories & {"Cc", "Cs"} or "\ufffd" in word:
        raise UnreadableError("a word has a character that cannot be shown.")
    if not any(category[0] in "LNS" for category in categories):
        raise UnreadableError("a word needs a letter, a digit or a symbol.")
    return word
