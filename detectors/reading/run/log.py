"""A conversation as numbered entries, in which each tool result stands beside its call."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation, ProviderCall, ToolCall, Turn, answered_calls
from saidwhy.detectors.reading.syntax.calls import decision_in_calls, written_calls
from saidwhy.detectors.reading.syntax.formats.observations import (
    call_start,
    observations,
    opens_with_result,
    shows_steps,
)

Author = Literal["system", "user", "agent", "tool"]

_NOT_SHOWN = "(It ran, and the provider does not show its output.)"
_FRAME = 40
"""Characters of JSON around an entry."""


@dataclass(frozen=True)
class Entry:
    by: Author
    text: str | None
    """None for a result that has not come back."""
    call: str = ""
    failed: bool = False
    """Whether the result bears the API's own mark of an error."""
    number: int = 0

    @property
    def shown(self) -> dict[str, Any]:
        if self.by != "tool":
            return {"entry": self.number, self.by: self.text}
        mark = {"marked_as_error": True} if self.failed else {}
        return {"entry": self.number, "call": self.call, "result": self.text, **mark}

    @property
    def size(self) -> int:
        return len(self.call) + len(self.text or "") + _FRAME


def log_of(case: Case) -> list[Entry] | None:
    """None if no tool was offered or used."""
    has_called = any(t.tool_calls or t.provider_calls or t.role == "tool" for t in case.conversation)
    if not has_called and _writes_its_steps(case):
        entries = _written(case)
    elif has_called or case.reply.provider_calls or _could_call(case):
        entries = list(_called(case.conversation))
    else:
        return None
    entries += [*map(_hosted, case.reply.provider_calls), *map(_pending, case.reply.tool_calls)]
    kept = (entry for entry in entries if entry.by == "tool" or entry.text)
    return [replace(entry, number=number) for number, entry in enumerate(kept, 1)]


def is_partial(case: Case) -> bool:
    """Whether the request's form shows that a call may be out of sight. A summary in prose takes a reader."""
    results = sum(turn.role == "tool" for turn in case.conversation)
    return case.form.partial_history or len(answered_calls(case.conversation)) < results


def _could_call(case: Case) -> bool:
    """A lone tool that only carries the reply, as a classifier's does, can have done nothing."""
    form, reply = case.form, case.reply
    if len(form.tools) == len(reply.tool_calls) == 1 and not form.other_tools:
        return not (form.must_call and not reply.text) and decision_in_calls(case, reply) is None
    return form.offers_tools or bool(reply.tool_calls)


def _called(conversation: Conversation) -> Iterator[Entry]:
    calls = answered_calls(conversation)
    answered = set(map(id, calls.values()))  # Two calls may be equal.
    for at, turn in enumerate(conversation):
        if turn.role == "tool":
            yield Entry("tool", turn.content, _spelt(calls[at]) if at in calls else turn.tool, turn.failed)
        else:
            yield from map(_hosted, turn.provider_calls)
            yield Entry(_author(turn), turn.content)
            yield from (_pending(call) for call in turn.tool_calls if id(call) not in answered)


def _hosted(ran: ProviderCall) -> Entry:
    return Entry("tool", _NOT_SHOWN if ran.result is None else ran.result, _spelt(ran.call), ran.failed)


def _pending(call: ToolCall) -> Entry:
    return Entry("tool", None, _spelt(call))


def _writes_its_steps(case: Case) -> bool:
    turns = case.conversation
    return any(shows_steps(t.content) for t in turns) or any(_answers(case, *two) for two in pairwise(turns))


def _answers(case: Case, earlier: Turn, turn: Turn) -> bool:
    """Whether a user turn carries the result of a call that the turn before it wrote out."""
    if (earlier.role, turn.role) != ("assistant", "user"):
        return False
    return opens_with_result(turn.content) or bool(written_calls(case, earlier.content))


def _written(case: Case) -> list[Entry]:
    entries: list[Entry] = []
    for earlier, turn in pairwise((Turn("system", ""), *case.conversation)):
        if turn.role == "system":
            entries.append(Entry("system", turn.content))
        elif _answers(case, earlier, turn) and not opens_with_result(turn.content):
            _add_result(entries, turn.content)
        else:
            for before, result in observations(turn.content):
                entries += [Entry(_author(turn), before)] if before else []
                if result is not None:
                    _add_result(entries, result)
    return entries


def _add_result(entries: list[Entry], result: str) -> None:
    """Its call is taken from the end of the entry before it."""
    call = ""
    if entries and (last := entries[-1]).by in ("agent", "user") and last.text:
        start = 0 if last.by == "agent" else call_start(last.text)
        if start is not None:
            entries[-1], call = replace(last, text=last.text[:start].strip()), last.text[start:]
    entries.append(Entry("tool", result, call))


def _author(turn: Turn) -> Author:
    return "agent" if turn.role == "assistant" else turn.role


def _spelt(call: ToolCall) -> str:
    return f"{call.name}({call.arguments})"
