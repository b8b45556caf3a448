"""Brings a folder of PO files into line with a template, or says where they differ."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import write_po

from rumpus_gateway.languages.po_files import (
    BadCatalog,
    files_in,
    forms_of,
    is_translated,
    key_of,
    placeholder_problems,
    read_catalog,
)
from rumpus_gateway.languages.tags import locale_of
from rumpus_ops.translating.extraction import new_catalog

TEMPLATE = "messages.pot"


def write_template(folder: Path, template: Catalog) -> None:
    # With a new date, every run would be a change.
    with suppress(BadCatalog):
        template.creation_date = read_catalog(folder / TEMPLATE).creation_date
    _write(folder / TEMPLATE, template)


def update(folder: Path, template: Catalog, new_languages: list[str]) -> Iterator[str]:
    """Yields a line on each file. The translation of a text that has gone is kept, as a comment."""
    existing = files_in(folder)
    wanted = {language: folder / f"{language.replace('-', '_')}.po" for language in new_languages}
    for language, path in (wanted | existing).items():
        if language in existing:
            catalog = read_catalog(path)
        else:
            catalog = new_catalog(template.project, str(locale_of(language)))
            catalog.revision_date = template.creation_date
        # Babel's guesses at changed texts take seconds, and Weblate and Crowdin make their own.
        catalog.update(template, no_fuzzy_matching=True)
        catalog.obsolete = {key: each for key, each in catalog.obsolete.items() if any(forms_of(each.string))}
        _write(path, catalog)
        yield f"{path}: {sum(map(is_translated, catalog))} of {len(template)} texts are translated"


def check_template(folder: Path, template: Catalog) -> Iterator[str]:
    path = folder / TEMPLATE
    if not path.is_file() or _entries(read_catalog(path)).keys() != _entries(template).keys():
        yield f"{path} is out of date"


def check(path: Path, template: Catalog, *, must_be_whole: bool) -> Iterator[str]:
    texts, catalog = _entries(template), read_catalog(path)
    entries = _entries(catalog)
    for key, message in entries.items():
        where = f"{path}, line {message.lineno}"
        if key not in texts:
            yield f"{where}: nothing uses {_quoted(message)}"
        elif is_translated(message):
            yield from (f"{where}: {problem}" for problem in dict.fromkeys(placeholder_problems(message)))
    for key, message in texts.items():
        if must_be_whole and not (key in entries and is_translated(entries[key])):
            yield f"{path}: {_quoted(message)} is not translated"


def _entries(catalog: Catalog) -> dict[tuple[str, ...], Message]:
    return {(key_of(each), *forms_of(each.id)[1:]): each for each in catalog if each.id}


def _quoted(message: Message) -> str:
    return f'"{forms_of(message.id)[0]}"'


def _write(path: Path, catalog: Catalog) -> None:
    catalog.charset = "utf-8"
    written = BytesIO()
    # With no line numbers and no wrapping, a change to one text is a change to one entry.
    write_po(written, catalog, width=0, include_lineno=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(written.getvalue().rstrip() + b"\n")
