"""Finds the texts in HTML, by the rules with which the page's markup.js translates them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from rumpus_ops.translating.found import Problem, Text

_ATTRIBUTES = ("alt", "aria-label", "placeholder", "title")
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_NOT_WORDS = {"head", "noscript", "script", "style"}


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    line: int = 1
    note: str = ""
    children: list["_Element | str"] = field(default_factory=list)

    @property
    def elements(self) -> list["_Element"]:
        return [child for child in self.children if isinstance(child, _Element)]

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def slot(self) -> str | None:
        if own := self.attributes.get("data-slot"):
            return re.sub(r"\W", "_", own, flags=re.ASCII)
        return next(filter(None, (child.slot for child in self.elements)), None)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [_Element("")]
        self._note = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = _Element(tag, dict(attrs), self.getpos()[0], self._note)
        self._note = ""
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if depths := [depth for depth, element in enumerate(self.open) if element.tag == tag]:
            del self.open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)

    def handle_comment(self, data: str) -> None:
        if data.strip().startswith("Translators:"):
            self._note = _tidy(data.partition(":")[2])


def texts_in_markup(source: str) -> list[Text | Problem]:
    parser = _Parser()
    parser.feed(source)
    parser.close()
    return list(_texts_in(parser.open[0], ""))


def _texts_in(element: _Element, note: str) -> Iterator[Text]:
    """An element with no text of its own passes its note on to those inside it."""
    if element.tag in _NOT_WORDS or element.attributes.get("translate") == "no":
        return
    note = element.note or note
    texts = [_tidy(element.attributes.get(name) or "") for name in _ATTRIBUTES]
    if any(isinstance(child, str) and _has_words(child) for child in element.children):
        texts.append(_words_of(element))
    for text in filter(_has_words, texts):
        yield Text(element.line, text, element.attributes.get("data-context"), note)
    for child in element.elements:
        yield from _texts_in(child, "" if any(texts) else note)


def _words_of(element: _Element) -> str:
    belonging = [index for index, child in enumerate(element.children) if _belongs_to_words(child)]
    names = set()
    source = ""
    for part in element.children[belonging[0] : belonging[-1] + 1]:
        if isinstance(part, str):
            source += part
        else:
            name = part.slot or part.tag
            while name in names:
                name += "_"
            names.add(name)
            source += f"{{{name}}}"
    return _tidy(source)


def _belongs_to_words(child: _Element | str) -> bool:
    return bool(_tidy(child) if isinstance(child, str) else child.slot and not _tidy(child.text))


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _tidy(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")
