"""Runs one game's rooms on the partition engine."""
