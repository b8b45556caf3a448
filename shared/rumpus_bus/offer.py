"""The games that this installation offers."""

from rumpus.catalog import installed_games
from rumpus.game import Game
from rumpus_bus.errors import StartupError
from rumpus_bus.settings import Settings


def offered_games(settings: Settings) -> dict[str, type[Game]]:
    installed = installed_games(settings.game_files)
    if unknown := [name for name in settings.games if name not in installed]:
        raise StartupError(
            f"RUMPUS_GAMES: no game is named {unknown[0]!r}; these are installed: {', '.join(installed)}"
        )
    return {name: installed[name] for name in settings.games} or installed
