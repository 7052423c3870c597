"""An agent's step as text: "Action: search" with its "Action Input:", or "Action 2: Search[Oslo]"."""

import re
from typing import NamedTuple

from saidwhy.detectors.core.conversation import ToolCall
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.formats.dspy import dspy_fields

_ACTION = r"(?:^|(?<=\. ))\**Action(?: \d{1,3})?\**:\**[ \t]*+"
_WITH_INPUT = re.compile(
    rf"{_ACTION}(?P<name>[^\n]{{1,80}}+)\s++\**(?:Action )?Input(?: \d{{1,3}})?\**:\**"
    r"(?P<input>(?:(?!\nObservation|\n```\s*+\Z)[\s\S])*+)",
    re.M,
)
_IN_BRACKETS = re.compile(rf"{_ACTION}(?P<name>\w{{1,40}}+)[\[(](?P<input>[^\n]{{0,1000}})[\])]", re.M)
_FINISH = re.compile(
    r'''(?:^|(?<=: ))Finish\[([^\n]{1,1000})\]|"Final Answer",\s*+"action_input": ?"((?:[^"\\]|\\.)*+)"''',
    re.M,
)
_FINAL_ANSWER = re.compile(r"^\**Final Answer\**:", re.M)


class Step(NamedTuple):
    call: ToolCall
    span: Span
    """Of the tool's name."""


def step_in(text: str) -> Step | None:
    """The first: the application runs that one, and the model has imagined what follows."""
    fields = {field.name: field for field in dspy_fields(text)}
    if (tool := fields.get("next_tool_name")) and (arguments := fields.get("next_tool_args")):
        return Step(ToolCall(tool.value, arguments.value), tool.spans[0])
    found = _WITH_INPUT.search(text) or _IN_BRACKETS.search(text)
    if not found or _FINAL_ANSWER.search(text):
        return None
    name = found["name"].strip("*`\"'[] \r")
    is_none = name.lower() in ("finish", "none", "n/a", "")
    return None if is_none else Step(ToolCall(name, found["input"].strip()), found.span("name"))


def finish_fields(text: str) -> list[Field]:
    found = _FINISH.search(text)
    return (
        [Field("answer", found[found.lastindex or 0], (found.span(found.lastindex or 0),))] if found else []
    )
