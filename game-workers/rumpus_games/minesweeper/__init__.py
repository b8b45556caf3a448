"""Minesweeper, with everyone on one board."""

from rumpus_games.minesweeper.rules import Minesweeper

__all__ = ["Minesweeper"]
