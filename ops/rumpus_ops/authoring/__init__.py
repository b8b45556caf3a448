"""The commands for a game's author: `new`, `dev` and `types`."""
