"""Reading gettext's PO files."""

import gettext
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, read_po

from rumpus.language_tags import read_tag
from rumpus.messages.sentences import PLACEHOLDER
from rumpus_gateway.languages.tags import locale_of

Texts = dict[str, str | dict[str, str]]
"""Translations by key. A plural's forms are named as `Intl.PluralRules` names them."""


class BadCatalog(Exception):
    """One line on what is wrong with a file of translations."""


def files_in(folder: Path | None) -> dict[str, Path]:
    """By language. Both `pt_BR.po` and `pt-BR.po` are in use."""
    found = sorted(folder.glob("*.po")) if folder else []
    return {tag: path for path in found if (tag := read_tag(path.stem))}


def read_catalog(path: Path) -> Catalog:
    locale = locale_of(read_tag(path.stem) or "en")
    try:
        with path.open(encoding="utf-8-sig") as file:
            catalog = read_po(file, locale, abort_invalid=True)
        gettext.c2py(catalog.plural_expr)
    except UnicodeError:
        raise BadCatalog(f"{path} must be saved as UTF-8") from None
    except PoFileError as error:
        raise BadCatalog(f"{path}, line {error.lineno + 1}: this is not a line of a PO file") from None
    except (OSError, ValueError) as error:
        raise BadCatalog(f"{path} cannot be read: {error}") from None
    return catalog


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
    status = path.stat()
    return _texts_in(path, status.st_mtime_ns, status.st_size)


@lru_cache(1024)
def _texts_in(path: Path, changed: int, size: int) -> tuple[Texts, list[str]]:
    try:
        catalog = read_catalog(path)
    except BadCatalog as error:
        return {}, [str(error)]
    indexes = _plural_indexes(catalog, read_tag(path.stem) or "en")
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


def _plural_indexes(catalog: Catalog, language: str) -> dict[str, int]:
    """A file numbers its forms by a formula of its own, so ask that about a number of each CLDR form."""
    index_of = gettext.c2py(catalog.plural_expr)
    name_of = locale_of(language).plural_form
    # In some languages only fractions take `other`. The formulas know none, and put their general form last.
    indexes = {"other": catalog.num_plurals - 1}
    # Downwards, since the form of 1 is `one` even where 0 shares that name and not the formula's form.
    for number in 1_000_000, 0, *range(200, 0, -1):
        indexes[name_of(number)] = index_of(number)
    return indexes
