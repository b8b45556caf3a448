"""Reading gettext's PO files."""

import gettext
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from babel import Locale
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from rumpus.language_tags import read_tag
from rumpus.messages.sentences import PLACEHOLDER
from rumpus_gateway.languages.po_header import SavedCatalog
from rumpus_gateway.languages.tags import locale_of

Texts = dict[str, str | dict[str, str]]
"""Translations by key. A plural's forms are named as `Intl.PluralRules` names them, or `0`."""


class BadCatalog(Exception):
    """One line on what is wrong with a file of translations."""


def files_in(folder: Path | None) -> dict[str, Path]:
    """By language. Both `pt_BR.po` and `pt-BR.po` are in use, and `de_backup.po` is no language's."""
    found = sorted(Path(folder).glob("*.po")) if folder else []
    return {tag: path for path in found if (tag := read_tag(path.stem)) and len(tag) == len(path.stem)}


def read_catalog(path: Path) -> Catalog:
    catalog = SavedCatalog(_locale_of(path), path.stem)
    try:
        lines = _as_babel_takes_it(path.read_text("utf-8-sig")).split("\n")
        # Babel would take the first and last characters for the quotation marks, whatever they are.
        for number, line in enumerate(map(str.strip, lines), 1):
            if line.startswith(("msg", '"')) and not re.fullmatch(r'(msg\S+ )?".*"', line):
                raise BadCatalog(f'{path}, line {number}: a text must be between two " marks')
        PoFileParser(catalog, abort_invalid=True).parse(lines)
        _check_no_repeats(catalog, lines, path)
    except UnicodeError:
        raise BadCatalog(f"{path} must be saved as UTF-8") from None
    except PoFileError as error:
        raise BadCatalog(f"{path}, line {error.lineno + 1}: {_in_plain_words(error)}") from None
    except (OSError, ValueError) as error:
        raise BadCatalog(f"{path} cannot be read: {error}") from None
    try:
        _plural_indexes(catalog, path)
    except (ValueError, ArithmeticError) as error:
        raise BadCatalog(f"{path}: the formula in Plural-Forms cannot be read: {error}") from None
    return catalog


def _as_babel_takes_it(text: str) -> str:
    """gettext allows more than Babel does."""
    # msgmerge and Weblate write `#~|` above a text that has gone.
    text = re.sub(r"(?m)^#~\|.*", "", text)
    # People rule off parts of a file with `#---`, and line its texts up with tabs.
    text = re.sub(r"(?m)^#--", "# --", text)
    return re.sub(r'(?m)^([ \t]*msg[\w\[\]]+)[ \t]*"', r'\1 "', text)


def _in_plain_words(error: PoFileError) -> str:
    if "num_plurals" in str(error):
        return f"this text has more forms than the {error.catalog.num_plurals} of the header's Plural-Forms"
    if "missing msgstr" in str(error):
        return "this text has no msgstr"
    return "this is not a line of a PO file"


def _check_no_repeats(catalog: Catalog, lines: list[str], path: Path) -> None:
    """Babel keeps a text's first entry, even an empty one, and says nothing of the others."""
    starts = [number for number, line in enumerate(lines, 1) if line.lstrip().startswith("msgid ")]
    # The first may be the header, whose line Babel does not keep.
    if dropped := set(starts[1:]) - {message.lineno for message in catalog}:
        raise BadCatalog(f"{path}, line {min(dropped)}: this text is in the file already")


def _locale_of(path: Path) -> Locale:
    return locale_of(read_tag(path.stem) or "en")


def forms_of(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def key_of(message: Message) -> str:
    singular = forms_of(message.id)[0]
    return f"{message.context}\x04{singular}" if message.context else singular


def is_translated(message: Message) -> bool:
    """A fuzzy entry is a translator's draft."""
    return bool(message.id) and all(forms_of(message.string)) and not message.fuzzy


def placeholder_problems(message: Message) -> Iterator[str]:
    """A plural's form may spell its number out, as in "one player"."""
    given = set(PLACEHOLDER.findall(" ".join(forms_of(message.id))))
    optional = {"count"} if message.pluralizable else set()
    for form in forms_of(message.string):
        used = set(PLACEHOLDER.findall(form))
        yield from (f"the translation lacks {{{name}}}" for name in sorted(given - used - optional))
        yield from (f"the text has no {{{name}}}" for name in sorted(used - given - optional))


def texts_in(path: Path) -> tuple[Texts, list[str]]:
    """A file's translations, and what is wrong with those left out. It is read again only once it changes."""
    try:
        status = path.stat()
    except OSError as error:
        return {}, [f"{path} cannot be read: {error.strerror}"]
    return _texts_in(path, status.st_mtime_ns, status.st_size)


@lru_cache(1024)
def _texts_in(path: Path, changed: int, size: int) -> tuple[Texts, list[str]]:
    try:
        catalog = read_catalog(path)
    except BadCatalog as error:
        return {}, [str(error)]
    indexes = _plural_indexes(catalog, path)
    texts: Texts = {}
    problems = []
    for message in filter(is_translated, catalog):
        forms = forms_of(message.string)
        if problem := next(placeholder_problems(message), None):
            problems.append(f"{path}, line {message.lineno}: {problem}")
        elif message.pluralizable:
            texts[key_of(message)] = {name: forms[min(at, len(forms) - 1)] for name, at in indexes.items()}
        else:
            texts[key_of(message)] = forms[0]
    return texts, problems


def _plural_indexes(catalog: Catalog, path: Path) -> dict[str, int]:
    """A file numbers its forms by a formula of its own, so ask that about a number of each CLDR form."""
    index_of = gettext.c2py(catalog.plural_expr)
    name_of = _locale_of(path).plural_form
    # In some languages only fractions take `other`. The formulas know none, and put their general form last.
    indexes = {"other": catalog.num_plurals - 1}
    # Downwards, since the form of 1 is `one` even where 0 shares that name and not the formula's form.
    for number in 1_000_000, 0, *range(200, 0, -1):
        indexes[name_of(number)] = index_of(number)
    # Crowdin's formula for Brazilian Portuguese is such a one. Its translators take `one` to mean 1 alone.
    if index_of(0) != indexes[name_of(0)]:
        indexes["0"] = index_of(0)
    return indexes
