"""A game's file or folder, which can be loaded again after an edit."""

import importlib
import pkgutil
import sys
import tomllib
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from rumpus.catalog import BadGameFile, blaming, check_game, game_in, only_game
from rumpus.game import Game

Stamps = dict[Path, tuple[int, int]]


class Source:
    def __init__(self, path: Path) -> None:
        self._path = path.expanduser().resolve()
        if not self._path.exists():
            raise BadGameFile(f"there is no {path}")
        self._folder = self._path if self._path.is_dir() else self._path.parent
        self._own: set[str] = set()
        """The modules that the game brought, apart from libraries."""
        self._files = {self._path if self._path.is_file() else self._path / "pyproject.toml"}

    def load(self) -> type[Game]:
        for name in self._own:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        # Python trusts its cached copy of a file that has the same size and second, as after a quick edit.
        for file in self._files:
            if file.suffix == ".py":
                with suppress(OSError):
                    Path(cache_from_source(str(file))).unlink()
        did_not_write_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode = True
        before = set(sys.modules)
        try:
            with blaming(self._path):
                return self._import()
        except BadGameFile as error:
            # A module that fails is not in `sys.modules`, and the next save of it must be noticed.
            self._files |= {*self._folder.glob("*.py"), *self._folder.glob("[!.]*/*.py")}
            cause = error.__cause__
            if isinstance(cause, SyntaxError) and cause.filename:
                self._files.add(Path(cause.filename))
            raise
        finally:
            sys.dont_write_bytecode = did_not_write_bytecode
            files = {
                name: getattr(sys.modules[name], "__file__", None) for name in sys.modules.keys() - before
            }
            own = {name: Path(file) for name, file in files.items() if file and self._is_own(Path(file))}
            self._own = set(own)
            self._files |= set(own.values())

    def stamps(self) -> Stamps:
        """The stamps change when one of the rules' files is saved, or one of their folders gains a file."""
        return stamps_of(self._files | {file.parent for file in self._files})

    def _is_own(self, file: Path) -> bool:
        packages = _enclosing_packages(self._folder)
        top = packages[-1] if packages else self._folder
        return top in file.parents and "site-packages" not in file.relative_to(top).parts

    def _import(self) -> type[Game]:
        path = self._path
        if packages := _enclosing_packages(self._folder):
            _make_importable(packages[-1].parent)
            name = ".".join(folder.name for folder in reversed(packages))
            if path.is_file() and path.stem != "__init__":
                return only_game(path, [importlib.import_module(f"{name}.{path.stem}")])
            inside = [f"{name}.{each.name}" for each in pkgutil.iter_modules([str(self._folder)])]
            modules = [name, *(each for each in inside if not each.endswith(".__main__"))]
            return only_game(path, [importlib.import_module(each) for each in modules])
        if path.is_file():
            return game_in(path)
        entries: dict[str, str] = {}
        with suppress(FileNotFoundError, KeyError):
            project = tomllib.loads((path / "pyproject.toml").read_text("utf-8-sig"))["project"]
            entries = project["entry-points"]["rumpus.games"]
        if len(entries) != 1:
            raise BadGameFile(
                f"{path} is no package, and has no pyproject.toml that names one game: give the game's file"
            )
        _make_importable(path / "src" if (path / "src").is_dir() else path)
        rules: type[Game] = pkgutil.resolve_name(*entries.values())
        check_game(rules)
        return rules


def stamps_of(files: set[Path]) -> Stamps:
    found = {}
    for file in files:
        # An editor may be replacing it.
        with suppress(OSError):
            status = file.stat()
            found[file] = status.st_mtime_ns, status.st_size
    return found


def _enclosing_packages(folder: Path) -> list[Path]:
    """Return this folder and those above it, for as long as they are packages."""
    if not (folder / "__init__.py").is_file():
        return []
    return [folder, *_enclosing_packages(folder.parent)]


def _make_importable(folder: Path) -> None:
    # First, so that an installed copy does not hide the one that is being edited.
    if sys.path[0] != str(folder):
        sys.path.insert(0, str(folder))
