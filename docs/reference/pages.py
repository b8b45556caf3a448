"""What the generated files should hold."""

import json
import re
from pathlib import Path

from docs.reference.schema import protocol_schema
from docs.reference.tables import Tables

DOCS = Path(__file__).parents[1]
_GENERATED = re.compile(r"(<!-- generated: (\w+) (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def current_pages() -> dict[Path, str]:
    """In protocol.md, only what follows a `<!-- generated: SECTION KIND -->` is replaced."""
    schema = protocol_schema()
    tables = Tables(schema["$defs"])
    page = DOCS / "protocol.md"
    return {
        DOCS / "protocol.schema.json": json.dumps(schema, indent=1, ensure_ascii=False) + "\n",
        page: _GENERATED.sub(
            lambda found: f"{found[1]}{tables.of(found[2], found[3])}\n{found[4]}",
            page.read_text(encoding="utf-8"),
        ),
    }
