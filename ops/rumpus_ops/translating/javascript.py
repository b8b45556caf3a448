"""Finds the texts in JavaScript. Babel's own extractor misses a call inside another's arguments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pygments.lexer import inherit
from pygments.lexers.javascript import JavascriptLexer
from pygments.token import Comment, Punctuation, String

from rumpus_ops.translating.found import GLUED, Problem, Text, unfilled, with_notes

_LITERALS = {"t": 1, "tn": 2, "tc": 2, "refusal": 2}
"""How many strings each function starts with. `refusal` is the client's, and takes a code first."""
_ESCAPE = re.compile(r"\\(?:u\{([\da-f]+)\}|u([\da-f]{4})|x([\da-f]{2})|(.))", re.IGNORECASE | re.DOTALL)


class _Lexer(JavascriptLexer):  # type: ignore[misc]
    """Pygments' own ends a `${...}` at its first closing brace, even that of an object inside it."""

    tokens = {"interp-inside": [(r"\{", Punctuation, "#push"), inherit]}


class _Token(NamedTuple):
    line: int
    value: str
    is_string: bool


def texts_in_javascript(source: str) -> list[Text | Problem]:
    tokens = _tokens_in(source)
    found = [
        each
        for index, token in enumerate(tokens[:-1])
        if token.value in _LITERALS and tokens[index + 1].value == "("
        for each in _checked(token, _arguments_at(index + 2, tokens))
    ]
    texts = [each for each in found if isinstance(each, Text)]
    return [*with_notes(texts, source, "//"), *(each for each in found if isinstance(each, Problem))]


def _tokens_in(source: str) -> list[_Token]:
    tokens: list[_Token] = []
    line, last_kind = 1, None
    for _, kind, value in _Lexer().get_tokens_unprocessed(source):
        if kind is last_kind is String.Backtick:
            tokens[-1] = tokens[-1]._replace(value=tokens[-1].value + value)
        elif kind not in Comment and (value.strip() or kind is String.Backtick):
            tokens.append(_Token(line, value, kind in (String.Double, String.Single, String.Backtick)))
        line += value.count("\n")
        last_kind = kind
    return tokens


def _arguments_at(start: int, tokens: list[_Token]) -> list[_Token]:
    """As far as the bracket that ends the call."""
    depth = 1
    for index in range(start, len(tokens)):
        depth += {"(": 1, ")": -1}.get(tokens[index].value, 0)
        if not depth:
            return tokens[start : index + 1]
    return []


def _checked(function: _Token, arguments: list[_Token]) -> Iterator[Text | Problem]:
    given = [each.value for each in arguments]
    for each in _text_of(function, arguments[: 2 * _LITERALS[function.value]]):
        yield each
        # Only values that are written out in the call can be checked.
        if isinstance(each, Text) and "{" in given and "..." not in given:
            yield from unfilled(each, given)


def _text_of(function: _Token, arguments: list[_Token]) -> Iterator[Text | Problem]:
    """`arguments` has each argument's first token, and the token after it."""
    line = function.line
    literals = []
    for argument, ending in zip(arguments[::2], arguments[1::2], strict=False):
        if not argument.is_string:
            # The text comes from elsewhere, as a refusal's does.
            return
        if ending.value not in (",", ")"):
            yield Problem(line, GLUED)
            return
        literals.append(_value_of(argument.value))
    match function.value, literals:
        case ("t", [text]) | ("refusal", [_, text]):
            yield Text(line, text)
        case "tn", [one, other]:
            yield Text(line, (one, other))
        case "tc", [context, text]:
            yield Text(line, text, context)


def _value_of(literal: str) -> str:
    # An emoji may be written as two escapes, one for each of its halves in UTF-16.
    halves = _ESCAPE.sub(_unescaped, literal[1:-1])
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    if character := escape[4]:
        return {"n": "\n", "t": "\t", "\n": ""}.get(character, character)
    return chr(int(escape[1] or escape[2] or escape[3], 16))
