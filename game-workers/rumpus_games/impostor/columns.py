"""Splits one line of a pasted list into its words."""

import csv
import re

from rumpus.game import Refused, Sentence

_BETWEEN_COLUMNS = "\t;；؛፤"
# These include the commas of Chinese, Japanese, Arabic and Ethiopic.
_SEPARATORS = f"{_BETWEEN_COLUMNS},，、､،፣"
_DOUBLE_QUOTES = '"“”„‟«»＂「」『』'
_SINGLE_QUOTES = "'‘’‚‹›"

_START = f"(?<![^{_SEPARATORS}]) ?"
_END = f" ?(?![^{_SEPARATORS}])"
_WRAPPED = "|".join(
    [
        r'"((?:[^"]|"")*)"',
        f"[{_DOUBLE_QUOTES}]([^{_DOUBLE_QUOTES}]*)[{_DOUBLE_QUOTES}]",
        rf"[{_SINGLE_QUOTES}]((?:[^{_SINGLE_QUOTES}]|\b['’]\b)+)[{_SINGLE_QUOTES}]",
        r"\*\*([^*]+)\*\*|\*([^*]+)\*|_([^_]+)_|`([^`]+)`",  # as chat programs write bold and italics
    ]
)
_QUOTED = re.compile(f"{_START}(?:{_WRAPPED}){_END}")
_OPENS_WITH_A_QUOTATION = re.compile(f'{_START}("[^"{_SEPARATORS}]+" ?[^" {_SEPARATORS}][^"{_SEPARATORS}]*)')
_LEFT_OPEN = re.compile(f"{_START}[{_DOUBLE_QUOTES}][^{_DOUBLE_QUOTES}]*$")
_GAP = re.compile(f"[{_SEPARATORS}][ {_SEPARATORS}]*")


def usual_separator(lines: list[str]) -> str | None:
    """Return a tab or a semicolon, if most of the lines that can be read in only one way have it."""
    found = [separator for line in lines if (separator := _separator(_gaps(line)))]
    for separator in _BETWEEN_COLUMNS:
        if separator in found and found.count(separator) >= len(found) / 2:
            return separator
    return None


def split(line: str, usual: str | None) -> list[str]:
    """Return at most two words. `usual` is the list's separator, which settles what a comma is."""
    gaps = _gaps(line)
    unquoted = _QUOTED.sub("word", line)
    separator = _separator(gaps)
    if _LEFT_OPEN.search(unquoted):
        raise Refused("invalid", "Two words are needed on one line, but a quotation mark is left open.")
    # In a table a comma belongs to its cell, even if the cell beside it is empty.
    if usual and usual in unquoted and separator != "\t":
        separator = usual if sum(usual in gap for gap in gaps) <= 1 else None
    row = next(csv.reader([_requoted(line)], delimiter=separator or ",", skipinitialspace=True))
    words = [word for cell in row if (word := _trimmed(cell))]
    if len(words) > 2 or (gaps and not separator):
        too_many = Sentence.plural(
            "There is {count} word, not two. Put quotes around a word that has a comma or a semicolon.",
            "There are {count} words, not two. Put quotes around a word that has a comma or a semicolon.",
            max(len(gaps) + 1, len(words)),
        )
        raise Refused("invalid", too_many)
    return words


def has_separator(text: str) -> bool:
    return bool(_GAP.search(text))


def quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'


def _separator(gaps: list[str]) -> str | None:
    if sum("\t" in gap for gap in gaps) == 1:
        return "\t"
    return gaps[0][0] if len(gaps) == 1 else None


def _gaps(line: str) -> list[str]:
    """Return the runs of separators between words. A separator inside quotes is not one."""
    unquoted = _QUOTED.sub(lambda found: "word" if _inside(found) else "", line)
    return _GAP.findall(_trimmed(unquoted))


def _inside(found: re.Match[str]) -> str:
    return found[found.lastindex or 0].replace('""', '"').strip()


def _trimmed(text: str) -> str:
    return text.strip(f" {_SEPARATORS}")


def _requoted(line: str) -> str:
    """Put the one kind of quotes that `csv` knows around each quoted word."""

    def requote(found: re.Match[str]) -> str:
        return quoted(_inside(found))

    return _QUOTED.sub(requote, _OPENS_WITH_A_QUOTATION.sub(requote, _trimmed(line)))
