"""Finding the installed games."""

import importlib.util
import sys
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path

import structlog

from rumpus.game import Game

log = structlog.get_logger()


class BadGameFile(Exception):
    """One line on why a file gave no game."""


def installed_games(files: Iterable[Path] = ()) -> dict[str, type[Game]]:
    """Every game by name. One in `files` replaces an installed game of the same name."""
    games: dict[str, type[Game]] = {}
    for entry in entry_points(group="rumpus.games"):
        try:
            rules = entry.load()
            games[rules.spec.name] = rules
        except Exception as error:
            # Someone else's broken package must not take the other games down.
            log.warning("a game cannot be loaded", game=entry.name, error=repr(error))
    for path in files:
        rules = game_in(path)
        games[rules.spec.name] = rules
    return games


def game_in(path: Path) -> type[Game]:
    """The one game that a Python file defines."""
    name = f"rumpus_game_file_{path.stem}"
    found = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or found is None or found.loader is None:
        raise BadGameFile(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    games = [
        each
        for each in vars(module).values()
        if isinstance(each, type)
        and issubclass(each, Game)
        and each.__module__ == name
        and hasattr(each, "spec")
    ]
    if len(games) != 1:
        raise BadGameFile(f"{path} must define one subclass of Game with a spec, and it defines {len(games)}")
    return games[0]
