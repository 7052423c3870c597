"""Tool calls. Most are actions, but some tools only carry the reply's verdict and its explanation."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.core.form import Tool
from saidwhy.detectors.reading.syntax.documents import documents
from saidwhy.detectors.reading.syntax.field import MAX_FIELDS, Field
from saidwhy.detectors.reading.syntax.formats.json_reply import fields_of, own_documents, prose_around
from saidwhy.detectors.reading.syntax.formats.rankings import with_rankings
from saidwhy.detectors.reading.syntax.numbers import read_number
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.text_reply import decided
from saidwhy.detectors.reading.syntax.words import is_token, spoken

NO_CALL = Answer("tool_call", "no tool call", None)

_OUTPUT_TOOL = re.compile(r"final_(?:result|answer|output)\w*|json(?:_tool_call)?|structured_?output", re.I)
_LOOKUP = re.compile(
    r"(?:get|list|read|view|fetch|find|search|look ?up|retrieve|describe|grep|glob|ls)\b"
    r"|.* (?:search|lookup)$"
)
_ACTS_TOO = re.compile(r" (?:and|or) ")
_INSTRUCTOR = "Correctly extracted `"
_CALL_KEYS = (
    ("name", "tool", "action", "function", "tool_name"),
    ("arguments", "args", "parameters", "action_input", "tool_input"),
)


def decision_in_calls(case: Case, reply: Reply) -> list[Field] | None:
    """The arguments at `answer_field`, or those of an output tool that decide. None for an action."""
    found, end = [], len(reply.text)
    for call in reply.tool_calls:
        start, end = end + 1, end + 1 + len(call.arguments)
        document = next(documents(reply.written[:end], start), None)
        if document and document.whole:
            found.append((_tool(case, call), document))
    if path := case.options.answer_field:
        chosen = [field for tool, one in found for field in fields_of(case, one, tool.parameters, path)]
        if chosen:
            return chosen
    if len(found) == len(reply.tool_calls) == 1:
        [(tool, document)] = found
        fields = fields_of(case, document, tool.parameters)
        runs = any(field.is_code for field in fields)
        if _is_a_frameworks(case, tool) or (not runs and _only_carries_a_verdict(case, fields)):
            return decided(case, reply.written, fields)
    return None


def output_fields(case: Case, reply: Reply) -> list[Field]:
    """The arguments of a call that only gives the reply its shape: a framework's, or the one tool allowed."""
    call, *others = reply.tool_calls
    tool, document = _tool(case, call), next(documents(call.arguments), None)
    is_output = not others and (_is_forced(case) or _is_a_frameworks(case, tool))
    return fields_of(case, document, tool.parameters) if document and is_output else []


def _tool(case: Case, call: ToolCall) -> Tool:
    return next((tool for tool in case.form.tools if tool.name == call.name), Tool(call.name))


def _is_forced(case: Case) -> bool:
    return case.form.must_call and len(case.form.tools) == 1


def _is_a_frameworks(case: Case, tool: Tool) -> bool:
    """Frameworks make a tool of the class that the reply should have, and often name it after that."""
    is_class = _is_forced(case) and tool.name[:1].isupper()
    return is_class or bool(_OUTPUT_TOOL.fullmatch(tool.name)) or tool.description.startswith(_INSTRUCTOR)


def _only_carries_a_verdict(case: Case, fields: list[Field]) -> bool:
    """An action has an argument that says what to act on."""
    fields = [field for field in with_rankings(fields) if not field.is_null]
    verdicts = [f for f in fields if f.offer or f.decides or f.grades or f.value in ("true", "false")]
    rest = [field for field in fields if field not in verdicts]
    is_named = any(field.decides and field.key != "action" for field in verdicts)
    if _is_forced(case):
        return is_named or (bool(verdicts) and all(f.is_aside or not is_token(f.value) for f in rest))
    is_explained = bool(verdicts) and any(field.explains for field in rest)
    return len(case.form.tools) <= 1 and (is_named or is_explained) and all(f.is_aside for f in rest)


def written_calls(case: Case, text: str) -> list[ToolCall]:
    """Calls that a model without tools writes out: `{"name": "search", "arguments": {...}}`."""
    calls = []
    for document in own_documents(case, text):
        value = document.value if isinstance(document.value, dict) else {}
        name, arguments = (next((value[key] for key in keys if key in value), None) for keys in _CALL_KEYS)
        if not isinstance(name, str) or name == "Final Answer" or arguments is None:
            continue
        if not prose_around(document, text) or name in question_of(case).instructions:
            calls.append(ToolCall(name, arguments if isinstance(arguments, str) else json.dumps(arguments)))
    return calls


def action(case: Case, calls: Sequence[ToolCall]) -> Answer | None:
    """Parallel calls count in any order. None if any is cut short."""
    made = []
    for call in calls:
        if (arguments := _arguments(case, call)) is None:
            return None
        made.append((call.name, arguments))
    made.sort(key=lambda call: (call[0], sorted((not is_token(f.value), f.name, f.value) for f in call[1])))
    return joined([_call(name, [_argument(field) for field in fields]) for name, fields in made])


def joined(calls: Sequence[Answer]) -> Answer:
    """One answer for parallel calls. Each argument is then named after its call's place."""
    if len(calls) == 1:
        return calls[0]
    parts = [replace(part, field=f"{at}.{part.field}") for at, one in enumerate(calls) for part in one.parts]
    words, names = ", ".join(one.words for one in calls), ", ".join(one.short or "" for one in calls)
    return Answer("tool_call", words, names, parts=tuple(parts))


def calls_in(answer: Answer) -> list[Answer]:
    """What `joined` made it of. Empty for an answer that is no call."""
    names = answer.short.split(", ") if answer.kind == "tool_call" and answer.short else []
    if len(names) < 2:
        return [answer] * len(names)
    placed = [((part.field or "").partition("."), part) for part in answer.parts]
    return [
        _call(name, [replace(part, field=key) for (place, _, key), part in placed if place == str(at)])
        for at, name in enumerate(names)
    ]


def is_named_as_lookup(tool: str) -> bool:
    """As `get_order` and `orders.list` are, and `get_or_create` is not."""
    words = spoken(re.split(r"__|\.", tool)[-1])
    return bool(_LOOKUP.match(words)) and not _ACTS_TOO.search(words)


def _call(name: str, arguments: list[Answer]) -> Answer:
    said = ", ".join(f"{one.field}={one.words}" for one in arguments)
    return Answer("tool_call", f"{name}({said})", name, parts=tuple(arguments))


def _arguments(case: Case, call: ToolCall) -> list[Field] | None:
    written = call.arguments.strip()
    if re.fullmatch(r"(?:\{\s*+\})?", written):
        return []
    if not written.startswith("{"):
        return [Field("input", written)]
    document = next(documents(written), None)
    if not (document and document.whole):
        return None
    fields = fields_of(case, document, _tool(case, call).parameters)
    # What lies past the last field that is read must not pass for the same.
    rest = [Field("…", written)] * (len(fields) == MAX_FIELDS)
    reasons = [field for field in fields if field.explains and not (field.offer and field.items is None)]
    return [field for field in fields if not field.is_null and field not in reasons] + rest


def _argument(field: Field) -> Answer:
    """A program reads it, so no spelling is taken for another."""
    if field.literal and not field.is_id and (number := read_number(field.value, ".")):
        return replace(number, words=field.value, field=field.name)
    option = next((one for one in field.offer if one.text == field.value), None)
    return Answer("option" if option else "text", field.value, field.value, field=field.name, option=option)
