"""The HTTP API for a studio's own servers."""
