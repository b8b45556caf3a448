"""Reading the name of a language."""

import re

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?(?:-[a-z0-9-]*)?")


def read_tag(typed: str) -> str | None:
    """`pt_br` is `pt-BR`. It keeps the language, script and region, and is None for what is no tag."""
    found = _TAG.fullmatch(typed.strip().lower().replace("_", "-"))
    if not found:
        return None
    language, script, region = found.groups("")
    return "-".join(filter(None, [language, script.title(), region.upper()]))
