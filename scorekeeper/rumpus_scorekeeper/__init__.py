"""Moves results into a database, and answers questions about them."""
