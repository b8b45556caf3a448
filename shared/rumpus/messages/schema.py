"""JSON Schemas of what crosses the wire."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema


class WireSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        # The server sends a field even when it has its default.
        if self.mode == "serialization" and field["type"] != "typed-dict-field":
            return field.get("serialization_exclude_if") is None
        return super().field_is_required(field, total)
