"""The rules for text that players type."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

from rumpus.messages.sentences import Sentence

LONGEST_NAME = 24
LONGEST_CHAT = 300

_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_CONTROL_CATEGORIES = frozenset({"Cc", "Cs", "Zl", "Zp"})
# Letters and symbols that fonts draw as nothing: the Hangul fillers and the empty Braille cell.
_BLANKS = frozenset("\u115f\u1160\u3164\uffa0\u2800")


def _is_visible(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] not in "ZM" and category not in ("Cc", "Cf") and character not in _BLANKS


def _is_control(character: str) -> bool:
    return unicodedata.category(character) in _CONTROL_CATEGORIES


def read_name(typed: str) -> str:
    # Normalising takes quadratic time on a run of accents, and joins at most four code points into one.
    name = unicodedata.normalize("NFC", typed.strip()[: LONGEST_NAME * 4 + 1])
    if not 1 <= len(name) <= LONGEST_NAME:
        raise ValueError(
            Sentence.plural(
                "A name has 1 to {count} character.", "A name has 1 to {count} characters.", LONGEST_NAME
            )
        )
    if any(_is_control(character) or character in _DIRECTION_OVERRIDES for character in name):
        raise ValueError(Sentence("A name cannot contain control or text-direction characters."))
    if not any(map(_is_visible, name)):
        raise ValueError(Sentence("A name needs at least one visible character."))
    return name


def _chat(typed: str) -> str:
    text = typed.strip()
    if not 1 <= len(text) <= LONGEST_CHAT:
        raise ValueError(
            Sentence.plural(
                "A message has 1 to {count} character.",
                "A message has 1 to {count} characters.",
                LONGEST_CHAT,
            )
        )
    if any(_is_control(character) and not character.isspace() for character in text):
        raise ValueError(Sentence("A message cannot contain control characters."))
    return text


Name = Annotated[str, AfterValidator(read_name), Field(description=f"1 to {LONGEST_NAME} characters")]
ChatText = Annotated[str, AfterValidator(_chat), Field(description=f"1 to {LONGEST_CHAT} characters")]
