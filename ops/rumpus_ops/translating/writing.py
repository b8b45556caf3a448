"""Writes a PO file, with the parts that other tools put there and Babel would lose."""

from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import generate_po


def write_catalog(path: Path, catalog: Catalog) -> None:
    catalog.charset = "utf-8"
    _, *live = catalog
    for message in live:
        # Babel takes the "% d" of "{count}% done" for a placeholder, and other tools would then demand it.
        message.flags.discard("python-format")
    missing = [_take_previous_text(each) for each in live]
    missing += [_take_draft_mark(each) for each in catalog.obsolete.values()]
    # With no line numbers and no wrapping, a change to one text is a change to one entry.
    written = "".join(generate_po(catalog, width=0, include_lineno=False))
    header, *entries = written.rstrip().split("\n\n")
    entries = [_below_comments(lines, entry) for lines, entry in zip(missing, entries, strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("\n\n".join([header, *entries]).encode(errors="replace") + b"\n")


def _take_previous_text(message: Message) -> list[str]:
    """`#| msgid` is the text that a draft was written for. Babel reads it as a translator's comment."""
    previous = [each for each in message.user_comments if each.startswith(("| msg", '| "'))]
    message.user_comments = [each for each in message.user_comments if each not in previous]
    return [f"#{each}" for each in previous]


def _take_draft_mark(obsolete: Message) -> list[str]:
    _take_previous_text(obsolete)
    return ["#, fuzzy"] if obsolete.fuzzy else []


def _below_comments(inserted: list[str], entry: str) -> str:
    lines = entry.split("\n")
    at = next(index for index, line in enumerate(lines) if line.startswith(("msg", "#~")))
    return "\n".join([*lines[:at], *inserted, *lines[at:]])
