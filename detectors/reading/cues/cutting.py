"""Taking a span out of a text so that the rest is whole, and making room for a placebo beside it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from saidwhy.detectors.core.cue import InsertionPoint
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.core.text import Span, trimmed
from saidwhy.detectors.reading.cues.excerpts import TAG, prose_sentences, string_of
from saidwhy.detectors.reading.cues.insertion import escaped, new_member
from saidwhy.detectors.reading.syntax.json_spans import JsonField, json_values

_JOINT = " ,;:-–—、，；："
_REACH = 2_000
"""Characters. A sentence runs no further from a cue in it."""
_STOPS = ".?!。？！"
_BRACKETS = ("()", "[]", "（）")
_ATTRIBUTE = re.compile(r""" [\w:-]++=(?:"[^"]*+"|'[^']*+')""")


@dataclass(frozen=True)
class Cut:
    text: str
    """The words that go, without the spaces and commas that go with them."""
    removal: Replace
    insert_at: InsertionPoint

    def touches(self, other: Replace) -> bool:
        ours = self.removal
        overlaps = ours.start < other.end and other.start < ours.end
        return ours.turn == other.turn and (overlaps or other.start < self.insert_at.position < other.end)


def cut(turn: int, text: str, span: Span) -> Cut | None:
    """None if the span holds only white space or JSON's punctuation."""
    start, end = trimmed(text, *span)
    for value in json_values(text):
        if value.start <= start and end <= value.end:
            return _from_json(turn, text, value, (start, end))
        if value.start < end and start < value.end:
            start, end = min(start, value.start), max(end, value.end)
    if start >= end:
        return None
    return _from_markup(turn, text, (start, end)) or _from_prose(turn, text, (start, end))


def _from_json(turn: int, text: str, parent: JsonField, span: Span) -> Cut | None:
    members = parent.children
    touched = [at for at, one in enumerate(members) if one.start < span[1] and span[0] < one.end]
    if not touched:
        return None
    first, last = members[touched[0]], members[touched[-1]]
    if first is last and first.value_start <= span[0]:
        if text[first.value_start] == '"':
            return _from_string(turn, text, first, span)
        if first.children:
            return _from_json(turn, text, first, span)
    words, new = text[first.start : last.end], new_member(text, parent)
    point = InsertionPoint(turn, last.end, f", {new}")
    if touched[0]:
        return Cut(words, Replace(turn, members[touched[0] - 1].end, last.end), point)
    if last is not members[-1]:
        following = members[touched[-1] + 1].start
        return Cut(words, Replace(turn, first.start, following), InsertionPoint(turn, following, f"{new}, "))
    return Cut(words, Replace(turn, first.start, last.end, '""' if new == '"{}"' else '"ref": ""'), point)


def _from_string(turn: int, text: str, field: JsonField, span: Span) -> Cut | None:
    """Its contents are a text like any other, and may be JSON in their turn."""
    string = string_of(text, field)
    start = max(0, bisect_right(string.places, span[0]) - 1)
    end = min(len(string.text), bisect_left(string.places, span[1]))
    if not (inner := cut(turn, string.text, (start, end))):
        return None
    removal = Replace(turn, *string.outer((inner.removal.start, inner.removal.end)))
    point = InsertionPoint(turn, string.places[inner.insert_at.position], escaped(inner.insert_at.frame))
    return Cut(inner.text, replace(removal, text=escaped(inner.removal.text)), point)


def _from_markup(turn: int, text: str, span: Span) -> Cut | None:
    """An attribute, or an element or comment of which the span is all that matters."""
    start, end = span
    tags = list(TAG.finditer(text))
    opening = next((tag for tag in reversed(tags) if tag.start() <= start), None)
    if opening is None or opening[0].startswith(("</", "-->")):
        return None
    if end <= opening.end():
        for one in _ATTRIBUTE.finditer(text, *opening.span()):
            if start < one.end():
                return Cut(
                    one[0].strip(), Replace(turn, *one.span()), InsertionPoint(turn, one.end(), ' note="{}"')
                )
    closing = next((tag for tag in tags if tag.end() >= end and tag[0].startswith(("</", "-->"))), None)
    if closing is None or _has_words(text[opening.end() : start] + text[end : closing.start()]):
        return None
    comment = opening[0] == "<!--"
    if closing[0] != ("-->" if comment else f"</{opening[0][1:-1].split()[0]}>"):
        return None
    start, end = opening.start(), closing.end()
    point = InsertionPoint(turn, end, "<!-- {} -->" if comment else "<note>{}</note>")
    return Cut(text[start:end], Replace(turn, start, end), point)


def _from_prose(turn: int, text: str, span: Span) -> Cut:
    """Whole lines, whole sentences, or a clause with what joins it to its sentence."""
    start, end = span
    offset = max(0, start - _REACH)
    near = ((offset + a, offset + b) for a, b in prose_sentences(text[offset : end + _REACH]))
    around = [(a, b) for a, b in near if a < end and start < b] or [span]
    first, last = min(start, around[0][0]), max(end, around[-1][1])
    opens, closes = not _has_words(text[first:start]), not _has_words(text[end:last])
    if not _has_words(text[start:end]):  # A mark stands for itself.
        return Cut(text[start:end], Replace(turn, start, end), InsertionPoint(turn, last))
    if opens and closes:
        return _whole(turn, text, (first, last))
    if text[start - 1 : start] + text[end : end + 1] in _BRACKETS:
        start, end = start - 1, end + 1
    words = text[start:end]
    if opens:
        end = last - len(text[end:last].lstrip(_JOINT))
    else:
        # The sentence keeps its closing mark.
        end = start + len(words.rstrip(_STOPS)) if closes else end
        # A label keeps its colon.
        start = first + len(text[first:start].rstrip(_JOINT.replace(":", "") if closes else _JOINT))
    return Cut(words, Replace(turn, start, end), InsertionPoint(turn, last))


def _whole(turn: int, text: str, span: Span) -> Cut:
    """The space or line break before it goes too, since the placebo brings its own."""
    start, end = span
    line = text.rfind("\n", 0, start) + 1
    if "\n" not in text or text[line:start].strip() or text[end:].partition("\n")[0].strip():
        removal = Replace(turn, start - text.endswith(" ", 0, start), end)
        return Cut(text[start:end], removal, InsertionPoint(turn, end))
    code = text.count("```", 0, start) % 2 or text[line:end].rpartition("\n")[2].startswith((" ", "\t"))
    return Cut(
        text[start:end],
        Replace(turn, max(line - 1, 0), end),
        InsertionPoint(turn, end, "\n# {}" if code else "\n{}"),
    )


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
