"""The web client's shell: connection, lobby, chat and theme."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
LOCALES = Path(__file__).with_name("locales")
