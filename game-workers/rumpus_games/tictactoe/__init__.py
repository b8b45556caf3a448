"""Tic-tac-toe, against a friend, a stranger or a bot."""

from rumpus_games.tictactoe.rules import TicTacToe

__all__ = ["TicTacToe"]
