"""Names for players who give none, each in its player's language."""

import asyncio
from contextlib import suppress
from itertools import islice

from rumpus.messages.text import read_name
from rumpus.names import ANIMALS, ENGLISH, MOODS, PATTERN, NameParts, friendly_name, holds_email_address
from rumpus_gateway.languages import Languages
from rumpus_gateway.limits.blocked_words import BlockedWords

_TRIES = 20


class Namer:
    """Makes up names in one language. If its translation gives no valid one, English stands in."""

    def __init__(self, parts: NameParts, blocked_words: BlockedWords) -> None:
        self._parts = parts
        self._blocked_words = blocked_words

    def make_up(self, seed: str | None = None) -> str:
        for parts in self._parts, ENGLISH:
            for candidate in islice(parts.names(seed), _TRIES):
                with suppress(ValueError):
                    name = read_name(candidate)
                    if not (holds_email_address(name) or self._blocked_words.found_in(name)):
                        return name
        return friendly_name(seed)


class Namers:
    def __init__(self, languages: Languages, blocked_words: BlockedWords) -> None:
        self._languages = languages
        self._blocked_words = blocked_words
        self._by_language: dict[str, Namer] = {}
        self._reading = asyncio.Lock()

    async def of(self, wanted: str | None) -> Namer:
        """For a language that is not on offer, or none, it is that of the first on offer."""
        language = self._languages.best_offered([wanted] if wanted else [])
        if language not in self._by_language:
            # Of a crowd that arrives at once, only one has the files read.
            async with self._reading:
                if language not in self._by_language:
                    self._by_language[language] = await asyncio.to_thread(self._read, language)
        return self._by_language[language]

    def _read(self, language: str) -> Namer:
        texts = self._languages.shell([language])
        parts = NameParts.read(*(texts.t(each.template) for each in (MOODS, ANIMALS, PATTERN)))
        return Namer(parts, self._blocked_words)
