"""A PO file's header, which each tool writes in its own way."""

import re
from collections.abc import Iterable
from contextlib import suppress

from babel import Locale
from babel.messages import Catalog, Message

_KEPT_TRUE = (
    "POT-Creation-Date",
    "Plural-Forms",
    "MIME-Version",
    "Content-Type",
    "Content-Transfer-Encoding",
)
"""The headers that we write. The others are the translator's."""


class SavedCatalog(Catalog):
    """Keeps its header as text. Babel would refuse a date with seconds, and drop `X-Crowdin-File-ID`."""

    def __init__(self, locale: Locale, language: str) -> None:
        super().__init__(locale, header_comment="", fuzzy=False)
        self.project = ""
        self._language = language
        self._saved: list[tuple[str, str]] = []

    def __setitem__(self, id: str | tuple[str, ...] | list[str], message: Message) -> None:
        if not id:
            # Babel reads the header as an email's, and so would stop at an empty line, or one with no colon.
            # gettext finds the forms even after a line whose `\n` was forgotten.
            text = str(message.string).replace("Plural-Forms", "\nPlural-Forms")
            fields = re.findall(r"(?m)^ *([\w-]+) *:(.*)", text, re.ASCII)
            message.string = "".join(f"{name}:{value}\n" for name, value in fields)
        super().__setitem__(id, message)

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        ours = [(name, value) for name, value in super().mime_headers if name in _KEPT_TRUE]
        headers = {name.lower(): (name, value) for name, value in [*self._saved, *ours]}
        headers.setdefault("language", ("Language", self._language))
        *others, (name, value) = headers.values()
        # Babel puts a line break only between them.
        return [*others, (name, f"{value}\n")]

    @mime_headers.setter
    def mime_headers(self, headers: Iterable[tuple[str, str]]) -> None:
        self._saved = list(headers)
        # The file's name gives its language, and it is always UTF-8.
        for name, value in self._saved:
            match name.lower():
                case "project-id-version":
                    self.project = value.partition(" ")[0]
                case "pot-creation-date":
                    with suppress(ValueError):
                        self._set_mime_headers([(name, value)])
                # A copy of a template has `nplurals=INTEGER`, and gets the language's usual forms.
                case "plural-forms" if value.strip() and "INTEGER" not in value:
                    try:
                        self._set_mime_headers([(name, value)])
                    except ValueError:
                        raise ValueError("its Plural-Forms needs a number after nplurals=") from None
