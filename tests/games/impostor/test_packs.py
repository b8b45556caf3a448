from collections import Counter
from pathlib import Path

import pytest

from rumpus_games.impostor import deck
from rumpus_games.impostor.deck import LANGUAGES, PACKS, pairs_of
from rumpus_games.impostor.guessing import is_same_word

FOLDER = Path(deck.__file__).parent / "packs"

pytestmark = pytest.mark.parametrize("language", LANGUAGES)


def test_a_language_has_every_pack_and_enough_pairs(language):
    assert sorted(file.name for file in (FOLDER / language).iterdir()) == [f"{pack}.txt" for pack in PACKS]
    assert sum(len(pairs_of(pack, language)) for pack in PACKS) >= 150


def test_every_line_is_read_as_it_is_written(language):
    for pack in PACKS:
        lines = (FOLDER / language / f"{pack}.txt").read_text("utf-8").splitlines()
        assert [", ".join(pair) for pair in pairs_of(pack, language)] == lines


def test_no_word_is_there_twice(language):
    words = [word.casefold() for pack in PACKS for pair in pairs_of(pack, language) for word in pair]
    assert [word for word, times in Counter(words).items() if times > 1] == []


def test_neither_word_of_a_pair_is_a_right_guess_at_the_other(language):
    pairs = [pair for pack in PACKS for pair in pairs_of(pack, language)]
    assert [pair for pair in pairs if is_same_word(*pair)] == []
