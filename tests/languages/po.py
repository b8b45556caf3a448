"""PO files for tests."""

import json


def write_po(path, texts, plural_forms=None):
    """A plural is a tuple of its two texts, and its translation a list. `context|text` has a context."""
    header = f"Plural-Forms: {plural_forms}\n" if plural_forms else ""
    lines = ['msgid ""', f"msgstr {_quoted('Content-Type: text/plain; charset=UTF-8' + chr(10) + header)}"]
    for text, translation in texts.items():
        lines.append("")
        if isinstance(text, tuple):
            lines += f"msgid {_quoted(text[0])}", f"msgid_plural {_quoted(text[1])}"
            lines += [f"msgstr[{index}] {_quoted(form)}" for index, form in enumerate(translation)]
        else:
            context, _, text = text.rpartition("|")
            lines += [f"msgctxt {_quoted(context)}"] if context else []
            lines += f"msgid {_quoted(text)}", f"msgstr {_quoted(translation)}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def _quoted(text):
    return json.dumps(text, ensure_ascii=False)
