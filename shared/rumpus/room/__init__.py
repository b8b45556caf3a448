"""The room that every game runs in: one state, and one step. It does no I/O, and is not public."""
