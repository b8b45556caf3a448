"""Whether a guess names the secret word."""

import re
import unicodedata

from rumpus.folding import fold

# How these are written out on a keyboard that lacks them: München is Munchen, but also Muenchen.
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj", "&": "and"})
_APOSTROPHES = "`ʹʻʼʽʾʿ"
# Punctuation that makes another word of it: C# is not C, nor is 1.5 15.
_MEANINGFUL_PUNCTUATION = re.compile(r"(?<=\w)#|(?<=\d)[.,](?=\d\d?(?!\d))")

_AS_HIRAGANA = {
    katakana: katakana - 0x60 for katakana in [*range(ord("ァ"), ord("ヶ") + 1), *map(ord, "ヽヾ")]
}
# A long word may leave out its last long vowel: プリンタ is プリンター, but スキ is not スキー.
_OPTIONAL_LONG_VOWEL = re.compile("(?<=[ぁ-ゖー]{4})ー$")

_VOWEL_MARKS_AND_TATWEEL = re.compile("[\u064b-\u065f\u0670\u0640]")
_ARABIC_ARTICLE = re.compile(r"\b[اٱ]ل(?=\w\w)")
# Letters that are commonly typed for one another, a Persian keyboard's among them, and the digits.
_PLAIN_ARABIC = str.maketrans("أإآٱةىیک٠١٢٣٤٥٦٧٨٩", "ااااهييك0123456789")
# A hamza may be left off its seat, or be put on another: مسؤول is مسوول, and also مسئول.
_HAMZAS = [str.maketrans("ؤئ", "وي"), str.maketrans("ؤئ", "ءء")]


def is_same_word(guess: str, word: str) -> bool:
    return not _spellings(guess).isdisjoint(_spellings(word))


def _spellings(word: str) -> set[str]:
    """The master's own words may be in any language, so every script's rules apply to every word."""
    folded = {fold(word), fold(word.lower().translate(_WRITTEN_OUT))}
    return {_plain_kana(_without_punctuation(each)) for text in folded for each in _arabic_spellings(text)}


def _arabic_spellings(word: str) -> set[str]:
    bare = _VOWEL_MARKS_AND_TATWEEL.sub("", word)
    # The article goes while the hamzas are still there, since ألبان only looks as if it had one.
    forms = bare, _ARABIC_ARTICLE.sub("", bare)
    return {form.translate(_PLAIN_ARABIC).translate(hamzas) for form in forms for hamzas in _HAMZAS}


def _plain_kana(word: str) -> str:
    # Composing joins a voicing mark that was typed by itself to its kana.
    return _OPTIONAL_LONG_VOWEL.sub("", unicodedata.normalize("NFC", word).translate(_AS_HIRAGANA))


def _without_punctuation(word: str) -> str:
    # NUL is no punctuation, so it keeps the place of any that matters.
    protected = _MEANINGFUL_PUNCTUATION.sub("\0", word)
    return "".join(character for character in protected if not _is_punctuation_or_space(character))


def _is_punctuation_or_space(character: str) -> bool:
    return unicodedata.category(character)[0] in "PZ" or character in _APOSTROPHES
