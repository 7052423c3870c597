"""Edits that leave a named field out of a request."""

from collections.abc import Collection, Iterator

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.edits import Edit, Replace
from saidwhy.detectors.core.spelling import folded
from saidwhy.detectors.core.text import Span, trimmed
from saidwhy.detectors.reading.passages import Passage, without
from saidwhy.detectors.reading.syntax.holder import fields_in
from saidwhy.detectors.reading.syntax.inputs import inputs_in


def leave_out(conversation: Conversation, name: str) -> list[Edit]:
    """Each JSON member, tag or labelled line of this name. Of a table's row or a `key=value`, the value."""
    wanted = folded(name)
    passages = [
        Passage(at, start, end, turn.content[start:end], "field" if turn.content[start] == '"' else "line")
        for at, turn in enumerate(conversation)
        if turn.role != "assistant"
        for start, end in _spans(turn.content, wanted)
    ]
    if passages:
        return without(conversation, passages)
    places = [one.places for one in inputs_in(conversation).values() if folded(one.name) == wanted]
    return [Replace(turn, *span, "null" * (form == "literal")) for own in places for turn, span, form in own]


def _spans(text: str, wanted: str) -> Iterator[Span]:
    fields = list(fields_in(text))
    values = [value for _, _, value in fields]
    reached = 0
    for start, end in sorted(span for name, span, _ in fields if folded(name) == wanted):
        if start >= reached:  # Not one inside another of the same name.
            yield trimmed(text, start, reached := min(end, _room(text, start, values)))


def _room(text: str, start: int, values: Collection[Span]) -> int:
    """A label inside a JSON string or a tag ends where that does."""
    ends = [last - (text[first] == '"') for first, last in values if first < start < last - 1]
    return min(ends, default=len(text))
