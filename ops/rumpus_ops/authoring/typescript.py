"""A game's messages as TypeScript declarations, by way of their JSON Schemas."""

import json
import re
from typing import Any, cast

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from rumpus.game import Game, Model
from rumpus.messages.schema import WireSchema

Schema = dict[str, Any]

_TAKEN = {"Options", "Fields", "Requests", "Pushes", "Game", "Record"}
_PLAIN = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}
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
    parts = [
        f"// Made by `rumpus types {spec.name}`. Do not edit.",
        writer.declare("Options", options),
        writer.declare("Fields", fields),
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
        parts.append(writer.declare(_identifier(name), writer.definitions[name]))
    return "\n\n".join(parts) + "\n"


class _Writer:
    def __init__(self, definitions: dict[str, Schema]) -> None:
        self.definitions = definitions
        self.named: list[str] = []

    def defined(self, reference: Schema) -> Schema:
        return self.definitions[reference["$ref"]]

    def declare(self, name: str, schema: Schema) -> str:
        body = self._type(schema)
        if body.startswith("{") and "anyOf" not in schema:
            return f"{_comment(schema)}export interface {name} {body}"
        return f"{_comment(schema)}export type {name} = {body};"

    def _type(self, schema: Schema) -> str:
        match cast(Any, schema):
            case {"$ref": str(name)}:
                if name not in self.named:
                    self.named.append(name)
                return _identifier(name)
            case {"const": value}:
                return json.dumps(value)
            case {"enum": list(values)}:
                return " | ".join(map(json.dumps, values))
            case {"anyOf": list(choices)} | {"oneOf": list(choices)}:
                return " | ".join(dict.fromkeys(map(self._type, choices)))
            case {"prefixItems": list(items)}:
                return f"[{', '.join(map(self._type, items))}]"
            case {"type": "array"}:
                item = self._type(schema.get("items", {}))
                return f"({item})[]" if " | " in item else f"{item}[]"
            case {"properties": dict(properties)}:
                return self._members(properties, schema)
            case {"type": "object"}:
                # `Record` could not name a type that is still being declared.
                return f"{{ [key: string]: {self._type(schema.get('additionalProperties', {}))} }}"
            case {"type": str(kind)}:
                return _PLAIN[kind]
        return "unknown"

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
    return {"properties": properties, "required": [*properties]}


def _identifier(name: str) -> str:
    word = re.sub(r"\W", "", name)
    return f"{word}Model" if word in _TAKEN else word


def _comment(schema: Schema) -> str:
    text = " ".join(schema.get("description", "").split()).replace("*/", "* /")
    return f"/** {text} */\n" if text else ""
