"""Writes the protocol's JSON Schema and reference tables from the models: `python -m docs.reference`."""
