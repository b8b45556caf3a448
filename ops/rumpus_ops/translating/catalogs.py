"""Brings a folder of PO files into line with a template, or says where they differ."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from babel import Locale
from babel.messages import Catalog, Message

from rumpus_gateway.languages.po_files import (
    BadCatalog,
    files_in,
    forms_of,
    is_translated,
    key_of,
    placeholder_problems,
    read_catalog,
    texts_in,
)
from rumpus_gateway.languages.tags import locale_of
from rumpus_ops.translating.extraction import new_catalog
from rumpus_ops.translating.writing import write_catalog

TEMPLATE = "messages.pot"
_MOST_LISTED = 10


def write_template(folder: Path, template: Catalog) -> None:
    # With a new date, every run would be a change.
    with suppress(BadCatalog):
        template.creation_date = read_catalog(folder / TEMPLATE).creation_date
    write_catalog(folder / TEMPLATE, template)


def is_rewording(language: str, underneath: Collection[str], beside: Collection[str]) -> bool:
    """Whether other texts fill a file's gaps, as `de.po` does for `de_CH.po` or a theme's `de.po`."""
    general = language.partition("-")[0]
    return language in underneath or general in {*underneath, *beside} - {language}


def update(folder: Path, template: Catalog, new_languages: list[str], underneath: set[str]) -> Iterator[str]:
    """Yields lines on each file. The translation of a text that has gone is kept, as a comment."""
    existing = files_in(folder)
    wanted = {language: folder / f"{language.replace('-', '_')}.po" for language in new_languages}
    for language, path in (wanted | existing).items():
        if language in existing:
            catalog = read_catalog(path)
        else:
            catalog = new_catalog(template.project, str(locale_of(language)))
            # CLDR may know the language by another name, or not at all.
            catalog.mime_headers = [("Plural-Forms", catalog.plural_forms), ("Language", path.stem)]
            catalog.revision_date = template.creation_date
        _bring_back(catalog, template)
        if rewords := is_rewording(language, underneath, wanted | existing):
            unused = [each for each in catalog if each.id and not template.get(each.id, each.context)]
            yield from (f"{path}: nothing uses {_quoted(each)} now" for each in filter(is_translated, unused))
        # Babel's guesses at changed texts take seconds, and Weblate and Crowdin make their own.
        catalog.update(_only_those_in(catalog, template) if rewords else template, no_fuzzy_matching=True)
        catalog.obsolete = {key: each for key, each in catalog.obsolete.items() if any(forms_of(each.string))}
        write_catalog(path, catalog)
        # Naming the language shows up a slip such as jp for ja.
        name = Locale("en").languages.get(language.partition("-")[0], "an unknown language")
        done = sum(map(is_translated, catalog))
        how = "reworded in" if rewords else "translated into"
        yield f"{path}: {done} of {len(template)} texts are {how} {name}"
        yield from texts_in(path)[1]


def _only_those_in(catalog: Catalog, template: Catalog) -> Catalog:
    part = Catalog(creation_date=template.creation_date)
    for message in template:
        if message.id and catalog.get(message.id, message.context):
            part[message.id] = message
    return part


def _bring_back(catalog: Catalog, template: Catalog) -> None:
    """A text that has returned gets its old translation. Left as a comment too, gettext would refuse it."""
    for key, message in list(catalog.obsolete.items()):
        if template.get(message.id, message.context):
            del catalog.obsolete[key]
            if not catalog.get(message.id, message.context):
                catalog[message.id] = message


def owner_of(folder: Path) -> str | None:
    """The name of the game whose texts were last listed there."""
    try:
        return read_catalog(folder / TEMPLATE).project or None
    except BadCatalog:
        return None


def check_template(folder: Path, template: Catalog) -> Iterator[str]:
    path = folder / TEMPLATE
    if not path.is_file():
        yield f"{path} is not there yet"
    elif _entries(read_catalog(path)).keys() != _entries(template).keys():
        yield f"{path} is out of date"


def check(path: Path, template: Catalog, *, must_be_whole: bool) -> Iterator[str]:
    try:
        texts, entries = _entries(template), _entries(read_catalog(path))
    except BadCatalog as error:
        yield str(error)
        return
    for key, message in entries.items():
        where = f"{path}, line {message.lineno}"
        if key not in texts:
            yield f"{where}: nothing uses {_quoted(message)}"
        elif is_translated(message):
            yield from (f"{where}: {problem}" for problem in dict.fromkeys(placeholder_problems(message)))
        elif message.pluralizable and any(forms_of(message.string)) and not message.fuzzy:
            yield f"{where}: msgstr[{forms_of(message.string).index('')}] is missing"
    if must_be_whole:
        missing = [
            each for key, each in texts.items() if not (key in entries and is_translated(entries[key]))
        ]
        # A new language lacks a thousand, which would bury every other problem.
        yield from (f"{path}: {_quoted(each)} is not translated" for each in missing[:_MOST_LISTED])
        if len(missing) > _MOST_LISTED:
            yield f"{path}: {len(missing)} texts in all are not translated"


def _entries(catalog: Catalog) -> dict[tuple[str, ...], Message]:
    return {(key_of(each), *forms_of(each.id)[1:]): each for each in catalog if each.id}


def _quoted(message: Message) -> str:
    return f'"{forms_of(message.id)[0]}"'
