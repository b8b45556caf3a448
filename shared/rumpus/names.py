"""The names that Rumpus gives to players."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from rumpus.messages.sentences import Sentence

# Translators: Cheerful adjectives for made-up names, such as "Brave Otter". Separate them with commas.
# Choose your own, and as many as you like. Each must agree with every animal.
MOODS = Sentence(
    "Brave, Breezy, Bright, Cheery, Clever, Cosy, Dapper, Eager, "
    "Jolly, Lucky, Merry, Nimble, Plucky, Sunny, Swift, Witty"
)
# Translators: Animals for made-up names. Separate them with commas. Choose your own, and as many as you like:
# all of one gender, so that every adjective agrees, and none that is used as an insult.
ANIMALS = Sentence(
    "Badger, Bison, Finch, Gecko, Heron, Ibex, Koala, Lemur, "
    "Lynx, Marmot, Newt, Otter, Panda, Puffin, Quokka, Wombat"
)
# Translators: A made-up name, such as "Brave Otter". One of over 24 characters is never given.
PATTERN = Sentence("{mood} {animal}")

_COMMAS = re.compile("[,\u060c\u3001\uff0c]")
# A stored name was cut to length, so anything may be missing after the @. "@ada" is a handle.
_EMAIL_ADDRESS = re.compile(r"[^\s@]@")


class NameParts(NamedTuple):
    """What made-up names are made of, in one language."""

    moods: list[str]
    animals: list[str]
    pattern: str

    @classmethod
    def read(cls, moods: str, animals: str, pattern: str) -> Self:
        return cls(_words_in(moods), _words_in(animals), pattern)

    def names(self, seed: str | None) -> Iterator[str]:
        """It is endless, unless a list is empty. A seed always gives the same names."""
        chance = random.Random(seed)
        while self.moods and self.animals:
            mood, animal = chance.choice(self.moods), chance.choice(self.animals)
            yield str(Sentence(self.pattern, mood=mood, animal=animal))


def _words_in(listed: str) -> list[str]:
    return [word for part in _COMMAS.split(listed) if (word := part.strip())]


ENGLISH = NameParts.read(MOODS.template, ANIMALS.template, PATTERN.template)


def friendly_name(seed: str | None = None) -> str:
    return next(ENGLISH.names(seed))


def holds_email_address(name: str) -> bool:
    return _EMAIL_ADDRESS.search(name) is not None


def public_name(name: str, uid: str) -> str:
    """What an account is called in public. Some providers give its email address as its name."""
    return friendly_name(uid) if holds_email_address(name) else name
