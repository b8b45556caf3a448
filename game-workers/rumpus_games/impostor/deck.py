"""The pairs that a room deals from, and which of them it has used."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal, get_args

from pydantic import BaseModel

from rumpus_games.impostor.wordlist import Pair, identity, read_pairs

# Each is a model-written file in packs/LANGUAGE/.
# Rooms remember pairs by position, so add new ones at the end.
Pack = Literal[
    "animals",
    "clothes",
    "food",
    "home",
    "jobs",
    "life",
    "nature",
    "places",
    "play",
    "sports",
    "stories",
    "things",
    "travel",
    "treats",
]
PACKS: tuple[Pack, ...] = get_args(Pack)

Language = Literal["en", "de", "es", "fr", "pt-BR", "ja", "ar"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

_OWN = "own"


@cache
def pairs_of(pack: Pack, language: Language = "en") -> list[Pair]:
    file = Path(__file__).parent / "packs" / language / f"{pack}.txt"
    return read_pairs(file.read_text(encoding="utf-8"))


def _key(pack: Pack, language: Language) -> str:
    # Stored decks name the English packs with no language.
    return pack if language == "en" else f"{language}/{pack}"


class Deck(BaseModel):
    own: str = ""
    """The master's list, with a tab in each line. One string is cheap to store after every request."""
    used: dict[str, list[int]] = {}
    """Positions in each pack, by `_key`, in the order dealt. The pack that was dealt from last comes last."""

    @property
    def own_size(self) -> int:
        return self.own.count("\t")

    def replace_own(self, pairs: Sequence[Pair]) -> None:
        """Pairs that were already played stay used, so that mending a list does not bring them back."""
        old = self.own_pairs()
        played = [identity(old[position]) for position in self.used.get(_OWN, ())]
        positions = {identity(pair): position for position, pair in enumerate(pairs)}
        self.own = "\n".join("\t".join(pair) for pair in pairs)
        self.used[_OWN] = [positions[pair] for pair in played if pair in positions]

    def draw(self, packs: Sequence[Pack], random: Random, language: Language = "en") -> Pair:
        """Draw an unused pair, either way round: from the master's list if there is one, else from `packs`.

        When all are used it starts again, though not with the pair that it has just dealt.
        """
        sources = self._sources(packs, language)
        unused = self._unused(sources)
        if not unused:
            latest = [(pack, used[-1]) for pack, used in self.used.items() if pack in sources][-1]
            self.used = {pack: used for pack, used in self.used.items() if pack not in sources}
            unused = [card for card in self._unused(sources) if card != latest] or [latest]
        pack, position = random.choice(unused)
        # Taking the pack out and putting it back moves it to the end.
        self.used[pack] = [*self.used.pop(pack, ()), position]
        secret, other = random.sample(sources[pack][position], 2)
        return secret, other

    def _sources(self, packs: Sequence[Pack], language: Language) -> dict[str, list[Pair]]:
        if self.own:
            return {_OWN: self.own_pairs()}
        return {_key(pack, language): pairs_of(pack, language) for pack in packs or PACKS}

    def _unused(self, sources: dict[str, list[Pair]]) -> list[tuple[str, int]]:
        return [
            (pack, position)
            for pack, pairs in sources.items()
            for position in sorted(set(range(len(pairs))).difference(self.used.get(pack, ())))
        ]

    def own_pairs(self) -> list[Pair]:
        words = self.own.replace("\n", "\t").split("\t") if self.own else []
        return list(zip(words[::2], words[1::2], strict=True))
