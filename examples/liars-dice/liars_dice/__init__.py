"""Liar's dice, a game for Rumpus."""
