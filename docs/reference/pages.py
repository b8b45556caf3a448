"""What the generated files should hold."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from docs.reference.commands import command_reference
from docs.reference.schema import protocol_schema
from docs.reference.tables import Tables

DOCS = Path(__file__).parents[1]
_GENERATED = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def current_pages() -> dict[Path, str]:
    schema = protocol_schema()
    tables = Tables(schema["$defs"])
    protocol, commands = DOCS / "protocol.md", DOCS / "commands.md"
    return {
        DOCS / "protocol.schema.json": json.dumps(schema, indent=1, ensure_ascii=False) + "\n",
        protocol: _filled(protocol, lambda name: tables.of(*name.split())),
        commands: _filled(commands, lambda _: command_reference()),
    }


def _filled(page: Path, text_for: Callable[[str], str]) -> str:
    """The page, with new text between each `<!-- generated: NAME -->` and its `<!-- end -->`."""
    return _GENERATED.sub(
        lambda found: f"{found[1]}{text_for(found[2])}\n{found[3]}", page.read_text(encoding="utf-8")
    )
