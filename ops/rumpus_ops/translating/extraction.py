"""Gathers the texts of the shell, or of a game, into a gettext template."""

import inspect
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from babel.messages import Catalog

from rumpus.game import Game
from rumpus_bus.errors import StartupError
from rumpus_frontend import LOCALES, STATIC
from rumpus_ops.translating.declared import declared_texts
from rumpus_ops.translating.found import Problem
from rumpus_ops.translating.javascript import texts_in_javascript
from rumpus_ops.translating.markup import texts_in_markup
from rumpus_ops.translating.python import texts_in_python

_READERS = {
    ".py": texts_in_python,
    ".js": texts_in_javascript,
    ".mjs": texts_in_javascript,
    ".html": texts_in_markup,
}
_NOT_THE_AUTHORS = {"node_modules", "vendor", "site-packages", "tests"}
_SERVER = ("rumpus", "rumpus_gateway", "rumpus_matchmaker", "rumpus_worker")
_NOT_FOR_PLAYERS = ("rumpus_gateway/backend/", "rumpus_gateway/accounts/", "rumpus_gateway/http/backend.py")
"""What only a studio's programmers read stays English."""


@dataclass
class Extracted:
    folder: Path
    """Where its PO files are."""
    template: Catalog
    problems: list[str] = field(default_factory=list)

    def read(self, files: Iterable[Path], root: Path) -> None:
        for file in files:
            try:
                found = _READERS[file.suffix](file.read_text("utf-8-sig"))
            except (UnicodeError, SyntaxError) as error:
                raise StartupError(f"{file} cannot be read: {error}") from None
            place = Path(os.path.relpath(file, root)).as_posix()
            for each in found:
                if isinstance(each, Problem):
                    self.problems.append(f"{file}, line {each.line}: {each.problem}")
                elif each.text:
                    notes = [each.note] if each.note else []
                    self.template.add(each.text, None, [(place, 0)], (), notes, context=each.context)


def shell_texts() -> Extracted:
    """The page's own texts, and the server's refusals."""
    extracted = Extracted(LOCALES, new_catalog("rumpus"))
    extracted.read(_files_in(STATIC), STATIC)
    for package in _SERVER:
        found = find_spec(package)
        assert found and found.origin
        folder = Path(found.origin).parent
        files = {file.relative_to(folder.parent).as_posix(): file for file in _files_in(folder)}
        extracted.read(
            [file for name, file in files.items() if not name.startswith(_NOT_FOR_PLAYERS)], folder.parent
        )
    return extracted


def game_texts(rules: type[Game]) -> Extracted:
    spec = rules.spec
    assert spec.locales
    extracted = Extracted(Path(spec.locales), new_catalog(spec.name))
    for each in declared_texts(rules):
        extracted.template.add(each.text, auto_comments=[each.note], context=each.context)
    web = _files_in(Path(spec.web)) if spec.web else []
    extracted.read(
        [*_modules_of(rules), *(file for file in web if file.suffix != ".py")], extracted.folder.parent
    )
    return extracted


def new_catalog(project: str, locale: str | None = None) -> Catalog:
    """Babel would fill the header with made-up names."""
    blank = {"version": "", "msgid_bugs_address": "", "last_translator": "", "language_team": ""}
    catalog = Catalog(locale, header_comment="", project=project, fuzzy=False)
    vars(catalog).update(blank)
    return catalog


def _modules_of(rules: type[Game]) -> list[Path]:
    """All of a game's package. For a game in one file, that and what it has imported from beside it."""
    files: set[Path] = set()
    for each in rules.__mro__[: rules.__mro__.index(Game)]:
        folder = Path(inspect.getfile(each)).parent
        if (folder / "__init__.py").is_file():
            files.update(file for file in _files_in(folder) if file.suffix == ".py")
        else:
            loaded = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
            files.update(file for file in map(Path, filter(None, loaded)) if file.parent == folder)
    return sorted(file for file in files if file.suffix == ".py")


def _files_in(folder: Path) -> list[Path]:
    def is_authors(file: Path) -> bool:
        parts = file.relative_to(folder).parts
        return not any(part in _NOT_THE_AUTHORS or part.startswith(".") or ".min." in part for part in parts)

    return sorted(file for file in folder.rglob("*") if file.suffix in _READERS and is_authors(file))
