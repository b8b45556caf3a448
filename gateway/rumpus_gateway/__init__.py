"""Sockets, identity, limits and routing. It knows no game's rules."""
