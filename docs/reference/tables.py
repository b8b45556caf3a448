"""The schema's definitions as Markdown tables."""

import json
from collections.abc import Collection, Iterable, Sequence

from docs.reference.schema import ADDRESSING, Schema


class Tables:
    def __init__(self, definitions: Schema) -> None:
        self._definitions = definitions

    def of(self, section: str, kind: str) -> str:
        """`kind` is `requests`, `pushes`, `objects` or `properties`."""
        return {
            "requests": self._requests,
            "pushes": self._pushes,
            "objects": self._objects,
            "properties": self._properties,
        }[kind](section)

    def _requests(self, section: str) -> str:
        implied = () if section == "lobby" else ADDRESSING
        replies = self._data(f"{section}.reply.")
        rows = [
            [f"`{name}`", _prose(data), self._fields(data, implied), self._fields(replies[name], ["result"])]
            for name, data in self._data(f"{section}.request.").items()
        ]
        columns = ["Request", "Meaning", "`data`", "The reply adds"]
        width = 4 if any(row[3] for row in rows) else 3
        return table(columns[:width], (row[:width] for row in rows))

    def _pushes(self, section: str) -> str:
        implied = () if section == "lobby" else ["gid"]
        pushes = self._data(f"{section}.push.").items()
        rows = ([f"`{name}`", _prose(data), self._fields(data, implied)] for name, data in pushes)
        return table(["Push", "Meaning", "`data`"], rows)

    def _objects(self, section: str) -> str:
        objects = self._named(f"{section}.object.").items()
        rows = ([name, self._fields(each)] for name, each in objects if "properties" in each)
        return table(["Object", "Fields"], rows)

    def _properties(self, section: str) -> str:
        fields = self._definitions[f"{section}.properties"]["properties"].items()
        rows = (
            [f"`{name}`", self._type(field), _code(field["default"]), _prose(field)] for name, field in fields
        )
        return table(["Property", "Type", "Default", "Meaning"], rows)

    def _named(self, prefix: str) -> Schema:
        found = self._definitions.items()
        return {name.removeprefix(prefix): each for name, each in found if name.startswith(prefix)}

    def _data(self, prefix: str) -> Schema:
        return {name: frame["properties"]["data"] for name, frame in self._named(prefix).items()}

    def _fields(self, data: Schema, implied: Collection[str] = ()) -> str:
        lines = []
        for name, field in data["properties"].items():
            if name not in implied:
                optional = name not in data.get("required", ())
                line = f"`{name}{'?' * optional}` {self._type(field, nullable=not optional)}"
                if optional and field.get("default") is not None:
                    line += f", default {_code(field['default'])}"
                lines.append(f"{line}. {_prose(field)}" if _prose(field) else line)
        return "<br>".join(lines)

    def _type(self, field: Schema, nullable: bool = True) -> str:
        match field:
            case {"$ref": reference}:
                name: str = reference.rpartition("/")[2]
                target = self._definitions[name]
                return name.rpartition(".")[2] if "properties" in target else self._type(target)
            case {"anyOf": choices}:
                return " or ".join(
                    self._type(each) for each in choices if nullable or each != {"type": "null"}
                )
            case {"enum": values}:
                return " / ".join(map(_code, values))
            case {"prefixItems": items}:
                return f"[{', '.join(map(self._type, items))}]"
            case {"items": item}:
                return f"[{self._type(item)}, …]"
            case {"additionalProperties": dict(value)}:
                return f"{{string: {self._type(value)}}}"
            case {"type": kind, "minimum": least, "maximum": most} if f"{least} to {most}" not in _prose(
                field
            ):
                return f"{kind}, {least} to {most}"
        return str(field.get("type", "any"))


def _code(value: object) -> str:
    return f"`{json.dumps(value)}`"


def _prose(schema: Schema) -> str:
    return " ".join((schema.get("description") or schema.get("title") or "").split())


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (columns, ["---"] * len(columns), *rows))
