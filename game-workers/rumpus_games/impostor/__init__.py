"""Word impostor, a party game for everyone's phones."""

from rumpus_games.impostor.rules import Impostor

__all__ = ["Impostor"]
