"""Starter title, a game for Rumpus."""
