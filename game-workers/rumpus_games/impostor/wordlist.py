"""Reads a list of word pairs as people paste it: from a note, a message or a spreadsheet."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from rumpus.game import Model, Refused, Sentence
from rumpus_games.impostor import columns
from rumpus_games.impostor.list_formatting import without_formatting

MAX_CHARACTERS = 10_000
MAX_PAIRS = 500
MAX_WORD = 40
MAX_PREVIEWED = 2 * MAX_PAIRS
"""Lines, which leaves room for some that will be struck out."""

Pair = tuple[str, str]

# Editors add these unseen: byte-order, zero-width, soft hyphen, lost picture and writing direction.
_UNSEEN = re.compile("[\ufeff\u200b\u2060\u00ad\ufffc\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]")
_HEADING = re.compile(
    r"(\w+('s)? )?word|(word|column)[ _]?[12ab]|secret|impost([oe]|eu)r"
    r"|(wort|spalte|palabra|columna|mot|colonne|palavra|coluna|単語|ワード|お題|(ال)?كلمة)[ _]?[12１２١٢ab]?",
    re.IGNORECASE,
)
_TOO_MANY_PAIRS = Sentence.plural(
    "A list may have at most {count} pair.", "A list may have at most {count} pairs.", MAX_PAIRS
)
_WORD_TOO_LONG = Sentence.plural(
    "A word may have at most {count} character.", "A word may have at most {count} characters.", MAX_WORD
)


class Line(Model):
    number: int
    """From 1, counting blank lines too."""
    text: str
    """As it was typed."""
    words: list[str] = []
    """The pair, or nothing if the line has a problem."""
    problem: str | None = None
    """In English."""
    template: str | None = None
    """With `values`, it translates `problem`, as it does a refusal's `message`."""
    values: dict[str, int] = {}
    heading: bool = False
    """It looks like a heading, so it is left out unless `struck` is given."""
    repeats: int | None = None
    """The number of an earlier line with the same pair."""


def read_lines(text: str) -> Iterator[Line]:
    """Yield what each line says, or what is wrong with it. Lines with no words are left out."""
    if len(text) > MAX_CHARACTERS:
        raise Refused("invalid", "A list may have at most 10,000 characters.")
    typed = _UNSEEN.sub("", text).splitlines()
    plain = without_formatting(typed)
    usual = columns.usual_separator(plain)
    first_seen: dict[frozenset[str], int] = {}
    for number, content in enumerate(plain, start=1):
        line = Line(number=number, text=typed[number - 1])
        try:
            words = columns.split(content, usual)
            if not words:
                continue
            line.heading = not first_seen and number < len(plain) and all(map(_HEADING.fullmatch, words))
            pair = _pair(words)
        except Refused as refused:
            problem = refused.sentence.to_wire()
            line.problem, line.template = refused.message, problem.get("template")
            line.values = problem.get("values", {})
        else:
            line.words = list(pair)
            if not line.heading and first_seen.setdefault(identity(pair), number) != number:
                line.repeats = first_seen[identity(pair)]
        yield line


def preview(text: str) -> list[Line]:
    """Return every line, for the master to choose from."""
    lines = list(islice(read_lines(text), MAX_PREVIEWED + 1))
    if len(lines) > MAX_PREVIEWED:
        raise Refused("invalid", _TOO_MANY_PAIRS)
    return lines


def read_pairs(text: str, struck: Collection[int] | None = None) -> list[Pair]:
    """Return the pairs in order, without the `struck` lines, or else without the headings.

    A pair that is listed twice, either way round, counts once.
    """
    pairs: dict[frozenset[str], Pair] = {}
    for line in read_lines(text):
        is_left_out = line.heading if struck is None else line.number in struck
        if is_left_out:
            continue
        if line.problem:
            problem = {"message": line.problem, "template": line.template, "values": line.values}
            raise _refusal_of(line, Sentence.from_wire(problem))
        first, second = line.words
        pairs.setdefault(identity((first, second)), (first, second))
        if len(pairs) > MAX_PAIRS:
            raise _refusal_of(line, _TOO_MANY_PAIRS)
    if not pairs:
        raise Refused("invalid", "The list is empty. Put a pair on each line, such as: tea, coffee")
    return list(pairs.values())


def _refusal_of(line: Line, problem: Sentence) -> Refused:
    # Translators: {problem} is a whole sentence about one line of the host's list of words.
    return Refused("invalid", "Line {number}: {problem}", number=line.number, problem=problem)


def write_pairs(pairs: list[Pair]) -> str:
    """Return the plainest text that is read as these pairs."""
    for separator in (", ", "\t"):
        text = "\n".join(separator.join(pair) for pair in pairs)
        with suppress(Refused):
            if read_pairs(text, struck=()) == pairs:
                return text
    return "\n".join("\t".join(map(_quoted_if_odd, pair)) for pair in pairs)


def _quoted_if_odd(word: str) -> str:
    return word if word.isalpha() and len(word) > 1 else columns.quoted(word)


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
        raise Refused("invalid", _WORD_TOO_LONG)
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
