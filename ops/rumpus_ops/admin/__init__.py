"""The commands that look at a running installation, or moderate it."""
