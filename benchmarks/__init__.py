"""Measurements of Rumpus. docs/performance.md gives the commands and the method."""
