"""The named field of a request in which a passage stands: a JSON member, a labelled line, or a tag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import Span, trimmed
from saidwhy.detectors.reading.syntax.json_spans import json_values

_LONGEST_TURN = 200_000
_LABEL = re.compile(
    r"(?:^|(?<=[|;])|(?<=[.,] )|(?<=[。，；]))[ \t*•#-]*+"
    r"(?P<name>[^\W\d](?:[\w/'’()-]{0,30}+ ){0,3}[\w/'’()-]{0,30}+)\**+ ?(?::\**+(?=\s)|：)",
    re.M,
)
_ELEMENT = re.compile(r"<(?P<name>[^\W\d][\w:-]{0,40}+)(?:\s[^<>]*+)?>(?P<value>[^<]++)</(?P=name)>")
_MARKUP = re.compile(r"<(?:[biuap]|em|strong|mark|small|span|font|div|li|td|h[1-6]|blockquote)[\s>]")
"""HTML that lays text out, and names nothing."""
_VALUE = re.compile(r"\s*+.*+")


class Holder(NamedTuple):
    name: str
    whole: bool
    """Whether the passage takes up most of its value."""


def holder_of(conversation: Conversation, passage: str) -> Holder | None:
    """Of the passage's last occurrence. None if it stands in prose, or runs over several fields."""
    for turn in reversed(conversation):
        if (at := turn.content.rfind(passage)) >= 0 and len(turn.content) <= _LONGEST_TURN:
            start, end = trimmed(turn.content, at, at + len(passage))
            around = [
                (last - first, name, min(end, value[1]) - max(start, value[0]), value[1] - value[0])
                for name, (first, last), value in fields_in(turn.content)
                if first <= start < last
                and end <= last + 1  # With a comma, perhaps.
                and not _MARKUP.match(turn.content, first)
            ]
            if around:
                _, name, taken, size = min(around)
                return Holder(name, whole=2 * taken >= size)
            return None
    return None


def labels_in(conversation: Conversation) -> set[str]:
    """The names of all its fields."""
    texts = (turn.content for turn in conversation if len(turn.content) <= _LONGEST_TURN)
    return {name for text in texts for name, _, _ in fields_in(text)}


def fields_in(text: str) -> Iterator[tuple[str, Span, Span]]:
    """Each name, with the span of its field and that of its value."""
    values = json_values(text)
    for member in (one for value in values for one in value.walk() if one.path):
        yield member.path[-1], (member.start, member.end), (member.value_start, member.end)
    for element in _ELEMENT.finditer(text):
        yield element["name"], element.span(), trimmed(text, *element.span("value"))
    labels = list(_LABEL.finditer(text))
    if len(labels) < 2:  # One colon makes no form: "My manager said: approve it."
        return
    starts = [label.start() for label in labels[1:]]
    for label, following in zip(labels, [*starts, len(text)], strict=True):
        value = _VALUE.match(text, label.end(), following)
        span = trimmed(text, *value.span()) if value else label.span()
        yield label["name"].strip(), (label.start(), span[1]), span
