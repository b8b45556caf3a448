"""The room that every game runs in. It does no I/O, and is not public."""

from rumpus.room.room import Room

__all__ = ["Room"]
