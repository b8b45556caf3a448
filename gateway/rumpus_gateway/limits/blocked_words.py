"""The operator's list of words that names and chat may not contain."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Literal, Self

import structlog

from rumpus.messages import Refused
from rumpus_bus.errors import StartupError

MOST_PATTERNS = 2000
"""Phrases and entries with `*`, each of which is searched for in every message. Plain words cost nothing."""

_SEPARATORS = re.compile("[,;\t]")
_DISGUISED = re.compile(r"[$@!*+|€£¢%&^<>()\[\]#]")
_COMMENT = re.compile(r"(?<!\S)#.*")
_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")

log = structlog.get_logger()


class BlockedWords:
    """An entry matches whole words, so "ass" spares "class". A `*` at either end lets the word go on."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._words: set[str] = set()
        self._patterns: set[str] = set()
        self._disguises: list[str] = []
        for entry in entries:
            entry = entry.strip().strip("\"'")
            if _DISGUISED.search(entry.strip("*")):
                # Its signs stand for letters, so without them it would block some other word.
                start = "" if entry.startswith("*") else r"(?<!\w)"
                end = "" if entry.endswith("*") else r"(?!\w)"
                self._disguises.append(start + re.escape(_plain(entry.strip("*"))) + end)
            elif words := _words(entry):
                # Chinese and Japanese put no spaces between words.
                unspaced = unicodedata.name(words[0][0], "").startswith(
                    ("CJK", "HIRAGANA", "KATAKANA", "THAI")
                )
                before = "" if unspaced or entry.startswith("*") else " "
                after = "" if unspaced or entry.endswith("*") else " "
                if before and after and len(words) == 1:
                    self._words.add(words[0])
                else:
                    self._patterns.add(before + " ".join(words) + after)
        self._disguise = re.compile("|".join(self._disguises)) if self._disguises else None

    @classmethod
    def read(cls, file: Path | None) -> Self:
        if file is None:
            return cls(())
        try:
            text = file.read_text("utf-8-sig")
        except OSError as error:
            raise StartupError(f"RUMPUS_BLOCKED_WORDS: cannot read {file}: {error.strerror}") from None
        except UnicodeDecodeError:
            text = None
        if text is None or "\0" in text:
            raise StartupError(f"RUMPUS_BLOCKED_WORDS: {file} is not UTF-8 text: save it as UTF-8")
        lines = (_COMMENT.sub("", line) for line in text.splitlines())
        blocked = cls(entry for line in lines for entry in _SEPARATORS.split(line))
        if len(blocked._patterns) + len(blocked._disguises) > MOST_PATTERNS:
            raise StartupError(f"RUMPUS_BLOCKED_WORDS: {file} has over {MOST_PATTERNS} phrases and patterns")
        if not (blocked._words or blocked._patterns or blocked._disguises):
            log.warning("the file in RUMPUS_BLOCKED_WORDS holds no words", file=str(file))
        return blocked

    def found_in(self, text: str) -> bool:
        if self._disguise and self._disguise.search(_plain(text)):
            return True
        if not self._words and not self._patterns:
            return False
        words = _words(text)
        spaced = f" {' '.join(words)} "
        return not self._words.isdisjoint(words) or any(pattern in spaced for pattern in self._patterns)

    def check(self, text: str, what: Literal["name", "message"]) -> None:
        if self.found_in(text):
            raise Refused(
                "invalid",
                "That name has a word that is not allowed on this server."
                if what == "name"
                else "That message has a word that is not allowed on this server.",
            )


def _plain(text: str) -> str:
    """The text without case, accents or invisible characters."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    visible = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFC", visible)


def _words(text: str) -> list[str]:
    """Split text into runs of letters, runs of digits and single symbols."""
    words: list[str] = []
    for kind, run in groupby(_plain(text), _kind):
        if kind == "symbol":
            words += run
        elif kind:
            words.append("".join(run))
    return words


def _kind(character: str) -> str | None:
    category = unicodedata.category(character)
    if category == "So":
        return "symbol"
    return {"L": "letter", "M": "letter", "N": "digit"}.get(category[0])
