"""A game's messages as TypeScript declarations, by way of their JSON Schemas."""

import json
import re
import sys
from contextlib import redirect_stdout
from typing import Any, cast

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from rumpus.game import Game, Model
from rumpus.game.reserved import STATE_FIELDS
from rumpus.messages.pushes import ROOM_FACTS
from rumpus.messages.schema import WireSchema
from rumpus.testing import Playtest

Schema = dict[str, Any]

_TAKEN = {
    *("Options", "Fields", "ViewFields", "NoFields", "Requests", "Pushes", "Game", "Record"),
    # These are TypeScript's own, and a class in Python may have any of them as its name.
    *("any", "bigint", "boolean", "never", "null", "number", "object", "string", "symbol", "undefined"),
    *("unknown", "void", "case", "catch", "const", "debugger", "default", "delete", "do", "enum", "export"),
    *("extends", "false", "function", "implements", "infer", "instanceof", "interface", "keyof", "let"),
    *("new", "package", "private", "protected", "public", "readonly", "static", "super", "switch", "this"),
    *("throw", "true", "typeof", "unique", "var"),
}
_PLAIN = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}
_FIELDS_OR_NONE = """/** The view on `waiting`, where the game may send none of its fields. */
export type NoFields = { screen: "waiting" } & { [Name in keyof ViewFields]?: undefined };

/** Once a client has checked that one required field is not `undefined`, it may use them all. */
export type Fields = ViewFields | NoFields;"""
_GAME = """export interface Game {
  options: Options;
  fields: Fields;
  requests: Requests;
  pushes: Pushes;
}"""


def declarations(rules: type[Game]) -> str:
    spec = rules.spec
    read: list[tuple[type[Model], JsonSchemaMode]] = [
        (model, "validation") for model in (rules.properties_model(), *spec.requests)
    ]
    sent: list[tuple[type[Model], JsonSchemaMode]] = [
        (model, "serialization") for model in (*spec.pushes, spec.view) if model
    ]
    references, whole = models_json_schema(read + sent, ref_template="{model}", schema_generator=WireSchema)
    writer = _Writer(whole["$defs"])
    options = writer.defined(references[read[0]])
    fields: Schema = {"type": "object"}
    if spec.view:
        # A view is not made from its model, so a field with a default may be left out.
        required = [field.alias for field in spec.view.model_fields.values() if field.is_required()]
        fields = writer.defined(references[spec.view, "serialization"]) | {"required": required}
    parts = [f"// Made by `rumpus types {spec.name}`. Do not edit.", writer.declare("Options", options)]
    if spec.view and _may_lack_fields(rules):
        parts += writer.declare("ViewFields", fields), _FIELDS_OR_NONE
    else:
        parts.append(writer.declare("Fields", fields))
    parts += [
        writer.declare(
            "Requests", _object({each.type: references[each, "validation"] for each in spec.requests})
        ),
        writer.declare(
            "Pushes", _object({each.type: references[each, "serialization"] for each in spec.pushes})
        ),
        _GAME,
    ]
    # Declaring one may name more, which this loop then reaches.
    for name in writer.named:
        parts.append(writer.declare(writer.identifiers[name], writer.definitions[name]))
    return "\n\n".join(parts) + "\n"


def _may_lack_fields(rules: type[Game]) -> bool:
    """Return whether the game waits for players, or shows a new room with none of its fields."""
    if rules.spec.waits_for_players:
        return True
    try:
        # What a rule prints must not end up among the declarations.
        with redirect_stdout(sys.stderr):
            room = Playtest(rules)
            states = [room.view(viewer) for viewer in (None, *room.table.members)]
    except Exception:
        # Rules that are still being written get the types that hold for any game.
        return True
    return any(state.keys() <= {*STATE_FIELDS, ROOM_FACTS} for state in states)


class _Writer:
    def __init__(self, definitions: dict[str, Schema]) -> None:
        self.definitions = definitions
        self.named: list[str] = []
        self.identifiers: dict[str, str] = {}

    def defined(self, reference: Schema) -> Schema:
        return self.definitions[reference["$ref"]]

    def declare(self, name: str, schema: Schema) -> str:
        body = self._type(schema)
        if schema.get("type") == "object" and schema.keys().isdisjoint(("const", "enum", "anyOf", "oneOf")):
            return f"{_comment(schema)}export interface {name} {body}"
        return f"{_comment(schema)}export type {name} = {body};"

    def _type(self, schema: Schema) -> str:
        match cast(Any, schema):
            case {"$ref": str(name)}:
                return self._identifier(name)
            case {"const": value}:
                return json.dumps(value)
            case {"enum": list(values)}:
                return " | ".join(map(json.dumps, values)) or "never"
            case {"anyOf": list(choices)} | {"oneOf": list(choices)}:
                return " | ".join(dict.fromkeys(map(self._type, choices)))
            case {"prefixItems": list(items)}:
                return self._tuple(items, schema.get("minItems", len(items)))
            case {"type": "array", "maxItems": 0}:
                return "[]"
            case {"type": "array"}:
                return f"{self._operand(schema.get('items', {}))}[]"
            case {"properties": dict(properties)}:
                return self._members(properties, schema)
            case {"type": "object"}:
                values = [*schema.get("patternProperties", {}).values()]
                value = self._type({"anyOf": values or [schema.get("additionalProperties", {})]})
                # `Record` could not name a type that is still being declared.
                return f"{{ [key: string]: {value} }}"
            case {"type": str(kind)}:
                return _PLAIN[kind]
        return "unknown"

    def _identifier(self, name: str) -> str:
        """Return the name in TypeScript of a definition, which must then be declared."""
        if name not in self.identifiers:
            word = re.sub(r"\W", "", name)
            while word in _TAKEN or word in self.identifiers.values():
                word += "Model"
            self.identifiers[name] = word
            self.named.append(name)
        return self.identifiers[name]

    def _operand(self, schema: Schema) -> str:
        """Return a type that `[]` or `?` can follow."""
        written = self._type(schema)
        return f"({written})" if " | " in written else written

    def _tuple(self, items: list[Schema], required: int) -> str:
        optional = [f"{self._operand(each)}?" for each in items[required:]]
        return f"[{', '.join([*map(self._type, items[:required]), *optional])}]"

    def _members(self, properties: dict[str, Schema], schema: Schema) -> str:
        lines = []
        for name, each in properties.items():
            key = name if re.fullmatch(r"[A-Za-z_$][\w$]*", name, re.ASCII) else json.dumps(name)
            optional = "" if name in schema.get("required", ()) else "?"
            lines += f"{_comment(each)}{key}{optional}: {self._type(each)};".splitlines()
        if schema.get("additionalProperties"):
            lines.append("[key: string]: unknown;")
        if not lines:
            return "{}"
        return "{\n" + "".join(f"  {line}\n" for line in lines) + "}"


def _object(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "required": [*properties]}


def _comment(schema: Schema) -> str:
    text = " ".join(schema.get("description", "").split()).replace("*/", "* /")
    return f"/** {text} */\n" if text else ""
