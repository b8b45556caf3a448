"""A language in which every word has accents and is half as long again."""

import re
from itertools import cycle, islice

from rumpus.catalog import installed_games
from rumpus_frontend import LOCALES
from rumpus_gateway.languages.po_files import read_catalog
from tests.languages.po import write_po

MADE_UP = "el-XA"
"""As Greek, it has `Intl` write its dates, lists and units without Latin letters."""

# All are in Latin-1, so they are drawn in the same font as German is.
ACCENTS = str.maketrans("aeiouAEIOU", "äéïöüÄÉÏÖÜ")
FILLER = "ñéçïå"
PLACEHOLDER_OR_WORD = re.compile(r"\{\w+\}|([A-Za-z]+)")


def made_up(text):
    def lengthen(match):
        if not (word := match[1]):
            return match[0]
        return word.translate(ACCENTS) + "".join(islice(cycle(FILLER), max(1, round(len(word) / 2))))

    return PLACEHOLDER_OR_WORD.sub(lengthen, text)


def made_up_theme(folder, other_games):
    """It covers the shell and our games. `other_games` has the `(text, context)` pairs of more, by name."""
    ours = {name: installed_games()[name].spec.locales for name in ("tictactoe", "minesweeper", "impostor")}
    parts = {name: _texts_in(locales) for name, locales in ({"": LOCALES} | ours).items()}
    for name, texts in (parts | other_games).items():
        write_po(folder / "locales" / name / f"{MADE_UP}.po", dict(_entry(*each) for each in texts))
    return folder


def _texts_in(locales):
    return [(each.id, each.context) for each in read_catalog(locales / "messages.pot") if each.id]


def _entry(text, context):
    if isinstance(text, str):
        return f"{context or ''}|{text}", made_up(text)
    return tuple(text), [made_up(form) for form in text]
