"""Finds the sentences in Python."""

import ast
from collections.abc import Iterator

from rumpus_ops.translating.found import GLUED, Problem, Text, unfilled, with_notes


def texts_in_python(source: str) -> list[Text | Problem]:
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    found = [each for call in calls for each in _checked(call)]
    texts = [each for each in found if isinstance(each, Text)]
    return [*with_notes(texts, source, "#"), *(each for each in found if isinstance(each, Problem))]


def _checked(call: ast.Call) -> Iterator[Text | Problem]:
    given = [each.arg or "**" for each in call.keywords if each.arg not in ("error", "message")]
    for each in _texts_in(call):
        yield each
        # With no values at all, braces are only braces.
        if isinstance(each, Text) and given and "**" not in given:
            yield from unfilled(each, given)


def _texts_in(call: ast.Call) -> Iterator[Text | Problem]:
    name = ast.unparse(call.func).split(".")
    if name[-2:] == ["Sentence", "plural"]:
        match call.args:
            case [ast.Constant(str(one)), ast.Constant(str(other)), *_]:
                yield Text(call.lineno, (one, other))
            case _:
                yield Problem(call.lineno, GLUED)
    elif name[-1] in ("Refused", "RoomFailed"):
        for message in *call.args[1:2], *(each.value for each in call.keywords if each.arg == "message"):
            yield from _whole_texts(message, call.lineno)
    elif name[-1] in ("Sentence", "t") and call.args:
        yield from _whole_texts(call.args[0], call.lineno)
    elif name[-1] == "add_bot" and call.args:
        # A name that is put together is no fault: it is shown as it is.
        yield from (Text(call.lineno, text) for text in literals(call.args[0]))


def _whole_texts(node: ast.expr, line: int) -> Iterator[Text | Problem]:
    yield from (Text(line, text) for text in literals(node))
    for each in _alternatives(node):
        match each:
            case ast.JoinedStr() | ast.BinOp() | ast.Call(func=ast.Attribute(attr="format")):
                yield Problem(line, GLUED)


def literals(node: ast.expr) -> Iterator[str]:
    """The strings in quotes that an expression may come to."""
    for each in _alternatives(node):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value


def _alternatives(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.IfExp():
            return _alternatives(node.body) + _alternatives(node.orelse)
        case ast.BoolOp():
            return [each for value in node.values for each in _alternatives(value)]
    return [node]
