"""How long players wait when something goes wrong."""
