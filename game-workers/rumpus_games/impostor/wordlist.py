"""Reads a list of word pairs as people paste it: from a note, a message or a spreadsheet."""

import re
import unicodedata

from rumpus.game import Refused
from rumpus_games.impostor import columns
from rumpus_games.impostor.list_formatting import without_formatting

MAX_CHARACTERS = 10_000
MAX_PAIRS = 500
MAX_WORD = 40

Pair = tuple[str, str]

# Editors add these unseen: byte-order, zero-width, soft hyphen, lost picture and writing direction.
_UNSEEN = re.compile("[\ufeff\u200b\u2060\u00ad\ufffc\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]")
_SPACES = re.compile(r"[^\S\t]+")
_HEADING = re.compile(r"(\w+('s)? )?word|(word|column)[ _]?[12ab]|secret|impost[oe]r", re.IGNORECASE)


def read_pairs(text: str) -> list[Pair]:
    """Return the pairs in order. A pair that is listed twice, either way round, counts once."""
    if len(text) > MAX_CHARACTERS:
        raise Refused("invalid", f"A list may have at most {MAX_CHARACTERS:,} characters.")
    pairs: dict[frozenset[str], Pair] = {}
    lines = without_formatting([_SPACES.sub(" ", line) for line in _UNSEEN.sub("", text).splitlines()])
    usual = columns.usual_separator(lines)
    for number, line in enumerate(lines, start=1):
        try:
            words = columns.split(line, usual)
            is_heading = not pairs and number < len(lines) and all(map(_HEADING.fullmatch, words))
            if words and not is_heading:
                pair = _pair(words)
                pairs.setdefault(identity(pair), pair)
        except Refused as refused:
            raise Refused("invalid", f"Line {number}: {refused.message}") from None
        if len(pairs) > MAX_PAIRS:
            raise Refused("invalid", f"Line {number}: A list may have at most {MAX_PAIRS} pairs.")
    if not pairs:
        raise Refused("invalid", "The list is empty. Put a pair on each line, such as: tea, coffee")
    return list(pairs.values())


def identity(pair: Pair) -> frozenset[str]:
    """Two pairs are the same if they differ only in case or in order."""
    return frozenset(word.casefold() for word in pair)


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


def _pair(words: list[str]) -> Pair:
    if len(words) == 1:
        raise Refused("invalid", "Two words are needed, with a comma, a semicolon or a tab between them.")
    return read_pair(*words)
