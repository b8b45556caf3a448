"""The texts that a game declares, which the shell shows for it.

They must be the keys that the shell looks up, chiefly in game-words.js and plain-game.js.
"""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic.alias_generators import to_camel

from rumpus.game import Game, Model, Spec
from rumpus.labels import humanize, label_of
from rumpus_ops.translating.python import literals

Schema = dict[str, Any]

_ADDRESSING = ("gid", "round", "uid")
"""The page fills in these fields of a request itself."""


class Declared(NamedTuple):
    text: str | tuple[str, str]
    """A tuple is a singular and its plural."""
    context: str | None
    note: str
    """Tells the translator what it is."""


def declared_texts(rules: type[Game]) -> Iterator[Declared]:
    """A text comes more than once if it has several uses."""
    found = [*_in_spec(rules.spec), *_in_options(rules.properties_model().model_json_schema())]
    if rules.spec.web is None:
        found += *_in_requests(rules.spec), *_in_pushes_and_view(rules.spec), *_in_view_calls(rules)
    return (each for each in dict.fromkeys(found) if each.text)


def _in_spec(spec: Spec) -> Iterator[Declared]:
    yield Declared(spec.title, None, "The game's title")
    yield Declared(spec.description, None, "The game's description")
    for mode in spec.modes:
        yield Declared(mode.title, None, "A mode's title")
    for board in spec.leaderboards:
        yield Declared(board.title, None, "A leaderboard's title")
        # The browser knows the word for seconds.
        if board.unit not in ("", "s"):
            score = f"{{count}} {board.unit}"
            yield Declared((score, score), None, "A score with its unit")


def _in_options(schema: Schema) -> Iterator[Declared]:
    definitions = schema.get("$defs", {})
    yield from _in_form(schema, definitions, "an option")
    # An open table names the values that the form takes as JSON too, such as those in a list.
    for name, field in schema.get("properties", {}).items():
        for shape in _shapes(field, definitions):
            yield from _choices(shape, name, "an option")


def _in_requests(spec: Spec) -> Iterator[Declared]:
    for action, request in spec.request_models.items():
        if action == "restart":
            continue
        schema = request.model_json_schema()
        yield Declared(humanize(action), None, "The button that makes a move")
        yield Declared(_description(schema), None, "What a move does")
        fields = {
            name: each for name, each in schema.get("properties", {}).items() if name not in _ADDRESSING
        }
        yield from _in_form(schema | {"properties": fields}, schema.get("$defs", {}), "a move's field")


def _in_form(
    schema: Schema, definitions: Schema, what: str, around: tuple[str, ...] = ()
) -> Iterator[Declared]:
    for name, field in schema.get("properties", {}).items():
        yield Declared(label_of(name, field.get("title")), None, f"The label of {what}")
        choices = [each for each in field.get("anyOf", ()) if each.get("type") != "null"]
        inner = choices[0] if len(choices) == 1 else field
        definition = _definition_of(inner)
        whole = definitions.get(definition, {}) | inner | field
        if "properties" not in whole or name not in schema.get("required", ()):
            yield Declared(_description(whole), None, f"The hint under {what}")
            yield from _choices(whole, name, what)
        elif definition not in around:
            yield from _in_form(whole, definitions, what, (*around, definition))


def _in_pushes_and_view(spec: Spec) -> Iterator[Declared]:
    for push in spec.pushes:
        yield Declared(humanize(push.type), None, "The name of an event")
        yield from _in_model(push, "an event's field")
    if spec.view:
        yield from _in_model(spec.view, "a field of the view")


def _in_model(model: type[Model], what: str) -> Iterator[Declared]:
    schema = model.model_json_schema(mode="serialization")
    definitions = schema.get("$defs", {})
    for name, field in definitions.get(_definition_of(schema), schema).get("properties", {}).items():
        yield Declared(humanize(name), None, f"The label of {what}")
        yield from _in_value(field, definitions, name, what, ())


def _in_value(
    schema: object, definitions: Schema, context: str, what: str, around: tuple[Schema, ...]
) -> Iterator[Declared]:
    """The page cannot tell a nested model from a dict, whose keys may be a player's text.

    So these texts have a context: the name of the field that holds them, and `.*` for each dict in between.
    """
    for shape in _shapes(schema, definitions):
        yield from _choices(shape, context, what)
        # A model may hold itself, and its labels are then needed in that field's context too.
        if around.count(shape) > 1:
            continue
        within = (*around, shape)
        for name, field in shape.get("properties", {}).items():
            yield Declared(humanize(name), context, f"The label of {what}")
            yield from _in_value(field, definitions, name, what, within)
        for keys in _shapes(shape.get("propertyNames"), definitions):
            for key in _strings(keys):
                yield Declared(humanize(key), context, f"A key in {what}")
        for values in shape.get("additionalProperties"), *shape.get("patternProperties", {}).values():
            yield from _in_value(values, definitions, f"{context}.*", what, within)


def _shapes(schema: object, definitions: Schema, followed: tuple[str, ...] = ()) -> Iterator[Schema]:
    """All that a value may be, and all that its items may be if it is a list."""
    if not isinstance(schema, dict):
        return
    yield schema
    if (name := _definition_of(schema)) and name not in followed:
        yield from _shapes(definitions.get(name), definitions, (*followed, name))
    alternatives = [each for key in ("anyOf", "oneOf", "prefixItems") for each in schema.get(key, ())]
    for inner in schema.get("items"), *alternatives:
        yield from _shapes(inner, definitions, followed)


def _in_view_calls(rules: type[Game]) -> Iterator[Declared]:
    classes = [each for each in rules.__mro__ if issubclass(each, Game) and each is not Game]
    for file in dict.fromkeys(filter(None, map(inspect.getsourcefile, classes))):
        nodes = [*ast.walk(ast.parse(Path(file).read_bytes()))]
        for call in nodes:
            if not (isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "View"):
                continue
            for screen in _screens(call.args[0], nodes) if call.args else ():
                # The invitation is shown in its place.
                if screen != "waiting":
                    yield Declared(humanize(screen), None, "The heading of a screen")
            for name in filter(None, (keyword.arg for keyword in call.keywords)):
                yield Declared(humanize(to_camel(name)), None, "The label of a field of the view")


def _screens(argument: ast.expr, nodes: list[ast.AST]) -> Iterator[str]:
    """A variable stands for each literal that the file assigns to its name."""
    yield from literals(argument)
    for node in nodes if isinstance(argument, ast.Name) else ():
        if isinstance(node, ast.Assign) and ast.unparse(argument) in map(ast.unparse, node.targets):
            yield from literals(node.value)


def _choices(schema: Schema, context: str, what: str) -> list[Declared]:
    return [Declared(value, context, f"A value of {what}") for value in _strings(schema)]


def _strings(schema: Schema) -> list[str]:
    values = [schema["const"]] if "const" in schema else schema.get("enum", ())
    return [value for value in values if isinstance(value, str)]


def _definition_of(schema: Schema) -> str:
    return str(schema.get("$ref", "")).rpartition("/")[2]


def _description(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())
