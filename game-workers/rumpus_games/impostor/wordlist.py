"""Reads a list of word pairs as people paste it: from a note, a message or a spreadsheet."""

import csv
import re
import unicodedata

from rumpus.game import Refused

MAX_CHARACTERS = 10_000
MAX_PAIRS = 500
MAX_WORD = 40

Pair = tuple[str, str]

# Tabs and semicolons, and the commas and semicolons of Chinese, Japanese, Arabic and Ethiopic.
_TO_COMMA = str.maketrans(dict.fromkeys("\t;，；、､،؛፣፤", ","))
_LIST_MARK = re.compile(r"^(?:\d{1,3}[.)]|[-*•–])\s+")
# Marks that editors add unseen: byte-order, zero-width space, soft hyphen, and writing direction.
_UNSEEN = re.compile("[\ufeff\u200b\u00ad\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]")


def read_pairs(text: str) -> list[Pair]:
    """Return the pairs in order. A pair that is listed twice, either way round, counts once."""
    if len(text) > MAX_CHARACTERS:
        raise Refused("invalid", f"A list may have at most {MAX_CHARACTERS:,} characters.")
    pairs: dict[frozenset[str], Pair] = {}
    for number, line in enumerate(re.split(r"\r\n|[\r\n\u2028]", text), start=1):
        try:
            if words := _split(line):
                pair = _pair(words)
                pairs.setdefault(frozenset(word.casefold() for word in pair), pair)
        except Refused as refused:
            raise Refused("invalid", f"Line {number}: {refused.message}") from None
        if len(pairs) > MAX_PAIRS:
            raise Refused("invalid", f"Line {number}: A list may have at most {MAX_PAIRS} pairs.")
    if not pairs:
        raise Refused("invalid", "The list is empty. Put a pair on each line, such as: tea, coffee")
    return list(pairs.values())


def read_pair(first: str, second: str) -> Pair:
    pair = read_word(first), read_word(second)
    if pair[0].casefold() == pair[1].casefold():
        raise Refused("invalid", "The two words are the same.")
    return pair


def read_word(typed: str) -> str:
    spaced = " ".join(_UNSEEN.sub("", typed).split())
    # Cut first: normalising a long run of accents is quadratic. It shortens text fourfold at most.
    word = unicodedata.normalize("NFC", spaced[: MAX_WORD * 4 + 1])
    if len(word) > MAX_WORD:
        raise Refused("invalid", f"A word may have at most {MAX_WORD} characters.")
    categories = {unicodedata.category(character) for character in word}
    if categories & {"Cc", "Cs"} or "\ufffd" in word:
        raise Refused("invalid", "A word has a character that cannot be shown.")
    if not any(category[0] in "LNS" for category in categories):
        raise Refused("invalid", "A word needs a letter, a digit or a symbol.")
    return word


def _split(line: str) -> list[str]:
    line = _LIST_MARK.sub("", _UNSEEN.sub("", line).strip()).translate(_TO_COMMA)
    cells = next(csv.reader([line], skipinitialspace=True))
    return [cell for cell in cells if cell.strip()]


def _pair(words: list[str]) -> Pair:
    if len(words) == 1:
        raise Refused("invalid", "Two words are needed, with a comma, a semicolon or a tab between them.")
    if len(words) > 2:
        raise Refused(
            "invalid", f"There are {len(words)} words, not two. Put quotes around a word that has a comma."
        )
    return read_pair(*words)
