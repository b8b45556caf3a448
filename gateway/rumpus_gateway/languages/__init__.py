"""The translations of the shell, the games and the theme, and which of them a player gets."""

from rumpus_gateway.languages.offer import Languages

__all__ = ["Languages"]
