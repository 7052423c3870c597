"""Tool results written as text, as agents do whose model is given no tools."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TAGS = "tool_response|tool_results?|tool_output|function_results?|observation"
_OPENS = re.compile(
    rf"^[ \t]{{0,8}}(?:\**+(?:Observation|OBSERVATION)(?: \d{{1,3}})?\**+:\**+"
    rf"|<(?:{_TAGS})\b[^<>\n]{{0,200}}>"
    r"|\[\[ ## observation_\d{1,3} ## \]\]|\[\w{1,40}(?: for [^\n]{1,300})?\] Result:)",
    re.M,
)
_CLOSES = re.compile(
    rf"</(?:{_TAGS})>|^(?=\**+(?:Thought|Action|Final Answer)(?: \d{{1,3}})?\**+:|\[\[ ## |ASSISTANT:)", re.M
)
_CALL = (
    r"<(?:tool_call|function_calls|execute_\w{1,20})>|\[\[ ## (?:next_tool_name|tool_name_\d{1,3}) ## \]\]"
)
_CALL_STARTS = re.compile(rf"^\**+Action(?: \d{{1,3}})?\**+:|{_CALL}", re.M)
# A bare "Action:" is also a heading of minutes and incident reports.
_AGENTS_OWN = re.compile(rf"^\**+(?:Thought|Action Input|Action \d{{1,3}})\**+:|{_CALL}", re.M)


class Observed(NamedTuple):
    before: str
    """What stands between the previous result and this one."""
    result: str | None
    """None for the text after the last."""


def observations(text: str) -> Iterator[Observed]:
    position = 0
    while opening := _OPENS.search(text, position):
        closing = _CLOSES.search(text, opening.end())
        end, after = closing.span() if closing else (len(text), len(text))
        yield Observed(text[position : opening.start()].strip(), text[opening.end() : end].strip())
        position = after
    yield Observed(text[position:].strip(), None)


def opens_with_result(text: str) -> bool:
    return bool(_OPENS.match(text.lstrip()))


def shows_steps(text: str) -> bool:
    """Whether it has both halves of a step, as such an agent's instructions and its scratchpad do."""
    return bool(_AGENTS_OWN.search(text) and _OPENS.search(text))


def call_start(text: str) -> int | None:
    """Where its last written call begins."""
    return max((found.start() for found in _CALL_STARTS.finditer(text)), default=None)
