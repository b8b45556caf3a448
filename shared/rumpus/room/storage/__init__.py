"""A room as it is stored: the snapshot, its earlier formats, and the game's own fields."""
