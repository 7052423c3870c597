"""Google's dialect of OpenAPI schemas, as JSON Schema."""

from typing import Any

from pydantic.alias_generators import to_camel

_NUMBERED = dict(enumerate(("string", "number", "integer", "boolean", "array", "object", "null"), start=1))
"""Google's older clients send numbers in place of names."""
_RENAMED = {"type_": "type", "format_": "format", "defs": "$defs", "ref": "$ref"}


def from_openapi(schema: Any) -> Any:
    """What is not understood stays as it is."""
    if isinstance(schema, list):
        return [from_openapi(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    fields = {_name(key): value for key, value in schema.items() if value is not None}
    return {key: _converted(key, value) for key, value in fields.items()}


def _name(key: str) -> str:
    return _RENAMED.get(key) or (to_camel(key) if "_" in key else key)


def _converted(key: str, value: Any) -> Any:
    match key, value:
        case "type", str():
            return value.lower()
        case "type", int():
            return _NUMBERED.get(value, value)
        case "$ref", str():
            return value.replace("#/defs/", "#/$defs/", 1)
        case "properties" | "$defs", dict():
            return {name: from_openapi(each) for name, each in value.items()}
        case "items" | "anyOf" | "additionalProperties", _:
            return from_openapi(value)
    return value
