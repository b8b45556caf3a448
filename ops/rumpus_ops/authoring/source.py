"""A game's file or folder, which can be loaded again after an edit."""

import importlib
import pkgutil
import sys
import sysconfig
import tomllib
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

from rumpus.catalog import BadGameFile, blaming, check_game, game_in, installed_games, only_game
from rumpus.game import Game
from rumpus_bus.errors import StartupError
from rumpus_ops.environment import read_settings

_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib")]


class Source:
    def __init__(self, path: Path) -> None:
        self._path = path.expanduser().resolve()
        if not self._path.exists():
            raise BadGameFile(f"there is no {path}")
        self._folder = self._path if self._path.is_dir() else self._path.parent
        packages = _enclosing_packages(self._folder)
        self._top = packages[-1] if packages else self._folder
        self._not_the_games = {name.partition(".")[0] for name in sys.modules}
        """These packages were here first. Rumpus itself may lie inside the game's folder."""

    def load(self) -> type[Game]:
        self._forget_modules()
        did_not_write_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode = True
        try:
            with blaming(self._path):
                return self._import()
        finally:
            sys.dont_write_bytecode = did_not_write_bytecode

    def is_own(self, path: Path) -> bool:
        """Whether this file or folder is the author's, and no library's."""
        if not path.is_relative_to(self._top):
            return False
        return is_installed(self._top) or not is_installed(path)

    def _forget_modules(self) -> None:
        """Forget all of the game's modules, including those that a rule imported as it ran."""
        places = {
            name: _place_of(module)
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] not in self._not_the_games
        }
        for name, place in places.items():
            if place and self.is_own(Path(place)):
                del sys.modules[name]
                # Python trusts its cached copy of a file of the same size and second, as after a quick edit.
                with suppress(OSError):
                    Path(cache_from_source(place)).unlink()
        importlib.invalidate_caches()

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


def find_game(typed: str) -> type[Game]:
    """The game with this name, or in this file or folder."""
    # For a path, an installed copy must not be imported in place of the one that is there.
    is_path = Path(typed).exists() and ("." in typed or "/" in typed)
    games = {} if is_path else installed_games(read_settings().game_files)
    rules = games.get(typed.strip().lower())
    if rules is None and not Path(typed).exists():
        raise StartupError(
            f"no game or file is named {typed!r}; these are installed: {', '.join(sorted(games))}"
        )
    return rules or Source(Path(typed)).load()


def is_installed(path: Path) -> bool:
    """Whether it belongs to Python or to an installed package."""
    return "site-packages" in path.parts or any(path.is_relative_to(each) for each in _LIBRARIES)


def _place_of(module: object) -> str | None:
    """Returns a module's file, or its folder if it is a package with no `__init__.py`."""
    attributes = getattr(module, "__dict__", {})
    return attributes.get("__file__") or next(iter(attributes.get("__path__", ())), None)


def _enclosing_packages(folder: Path) -> list[Path]:
    """Return this folder and those above it, for as long as they are packages."""
    if not (folder / "__init__.py").is_file():
        return []
    return [folder, *_enclosing_packages(folder.parent)]


def _make_importable(folder: Path) -> None:
    # First, so that an installed copy does not hide the one that is being edited.
    if sys.path[0] != str(folder):
        sys.path.insert(0, str(folder))
