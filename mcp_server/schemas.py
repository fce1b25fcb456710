"""JSON Schemas as small and flat as they can be: a resident input schema is paid per request."""

from functools import cache
from typing import Any

from pydantic import BaseModel

from mcp_server.paging import DIGEST_KEYS

Schema = dict[str, Any]

_PAGE_KEYS: Schema = {
    "more": {"type": "object", "additionalProperties": {"type": "string"}},
    "next": {"type": "string"},
}


def input_schema(arguments: type[BaseModel]) -> Schema:
    schema = arguments.model_json_schema()
    return _flattened(schema, schema.get("$defs", {}), {"additionalProperties"})


@cache  # Several tools return the same report, and this is most of the server's own start.
def output_schema(result: type[BaseModel]) -> Schema:
    """Nothing is required, because a page leaves out what is empty or was not asked for."""
    schema = result.model_json_schema(mode="serialization")
    dropped = {"additionalProperties", "default", "description", "required"}
    flat = _flattened(schema, schema.get("$defs", {}), dropped)
    flat["properties"] |= _PAGE_KEYS
    return flat


def _flattened(schema: Schema, definitions: Schema, dropped: set[str]) -> Schema:
    if "$ref" in schema:
        target = definitions[schema["$ref"].rpartition("/")[2]]
        return _flattened(target, definitions, dropped)
    result: Schema = {}
    for key, value in schema.items():
        if key in dropped or key in ("$defs", "title") or (key == "default" and not value):
            continue
        if key == "description" and "properties" in schema:
            continue  # A model's docstring is written for the maintainers.
        if key == "properties":
            result[key] = {
                name: _flattened(part, definitions, dropped)
                for name, part in value.items()
                if name not in DIGEST_KEYS
            }
        elif key == "anyOf":
            parts = [_flattened(p, definitions, dropped) for p in value if p != {"type": "null"}]
            result |= parts[0] if len(parts) == 1 else {key: parts}
        else:
            result[key] = _flattened(value, definitions, dropped) if key == "items" else value
    return result
