"""Which tools a reply calls, and with what."""

from collections.abc import Sequence
from typing import Any

from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.structured import json_field, values
from saidwhy.detectors.answers.structured.fields import Field, comparable
from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.conversation import ToolCall

NO_CALL = Answer("tool_call", "no tool call", None)


def read(calls: Sequence[ToolCall], path: str | None, question: Question) -> Answer | None:
    """Parallel calls count in any order. Free-text arguments do not count."""
    parsed = [(call.name, json_field.parse(call.arguments.strip() or "{}")) for call in calls]
    if any(arguments is None for _, arguments in parsed):
        return None
    if path and (
        chosen := [field for _, arguments in parsed for field in json_field.at_path(arguments, path)]
    ):
        return values.of_fields(chosen, question)
    settled = sorted((name, _settled(arguments)) for name, arguments in parsed)
    parts = [
        values.of_field(Field(f"{position}.{field.name}", field.value), question)
        for position, (_, fields) in enumerate(settled)
        for field in fields
    ]
    said = [
        f"{name}({', '.join(f'{field.name}={field.value}' for field in fields)})" for name, fields in settled
    ]
    return Answer("tool_call", ", ".join(said), ", ".join(name for name, _ in settled), parts=tuple(parts))


def _settled(arguments: Any) -> list[Field]:
    """Under a strict schema, null is how a model leaves an argument out."""
    return sorted(field for field in comparable(json_field.fields_of(arguments)) if field.value != "null")
