"""A theme that holds a few translations, so that a test does not depend on the wording of those we ship."""

import json
from functools import partial


def theme_with(folder, files):
    """`files` has each PO file's translations, by its path under `locales`."""
    for name, texts in files.items():
        path = folder / "locales" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        quoted = partial(json.dumps, ensure_ascii=False)
        entries = (
            f"msgid {quoted(text)}\nmsgstr {quoted(translation)}\n" for text, translation in texts.items()
        )
        path.write_text("\n".join(entries), encoding="utf-8")
    return folder
