"""A reply's answer, and the others that could stand in its place."""

import re
from dataclasses import replace

from saidwhy.detectors.core.answer import Answer, Offer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.calls import NO_CALL, action, decision_in_calls, written_calls
from saidwhy.detectors.reading.syntax.comparison import BY_NAME
from saidwhy.detectors.reading.syntax.decision import headline
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.formats.react import step_in
from saidwhy.detectors.reading.syntax.offers import as_answer
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.schema import MOST_POINTS
from saidwhy.detectors.reading.syntax.text_reply import decision_in
from saidwhy.detectors.reading.syntax.values import YES_OR_NO, answer_of, offer_for
from saidwhy.detectors.reading.syntax.words import folded, is_token

_OPENS_THE_ANSWER = re.compile(r"\A\s*+(?:```|[{\[<])|(?:(?<!step):|\bis|[(\[])\W{0,4}\Z")


@once
def answer_in(case: Case, reply: Reply) -> Answer | None:
    """The answer that `reply` marks as one. A replay is read as the served reply was."""
    if isinstance(read := _read(case, reply), Answer):
        return read
    served = answer_in(case, case.reply) if reply != case.reply else None
    if served and served.kind == "tool_call" and reply.text.strip() and not reply.tool_calls:
        return NO_CALL
    parts = tuple(answer_of(case, field) for field in read)
    if len(parts) < 2:
        return parts[0] if parts and parts[0].words else None
    names = _distinct([field.name for field in read])
    words = ", ".join(f"{name}={part.short}" for name, part in zip(names, parts, strict=True))
    spans = tuple(sorted(span for part in parts for span in part.spans))
    leads = headline(read) is read[0] and not case.options.answer_field
    return Answer("fields", words, parts[0].short if leads else words, parts=parts, spans=spans)


@once
def _read(case: Case, reply: Reply) -> Answer | list[Field]:
    """An action, or the fields of a decision."""
    if reply.tool_calls:
        fields = decision_in_calls(case, reply)
        return action(case, reply.tool_calls) or [] if fields is None else fields
    prefill = _prefill(case)
    text = prefill + reply.text
    if not case.options.answer_field:
        if (step := step_in(text)) and (made := action(case, [step.call])):
            return replace(made, spans=_moved((step.span,), len(prefill)))
        if (calls := written_calls(case, text)) and (made := action(case, calls)):
            return made
    fields = decision_in(case, text) if reply.text.strip() else []
    return [field._replace(spans=_moved(field.spans, len(prefill))) for field in fields]


def _prefill(case: Case) -> str:
    """A trailing assistant turn, if it opens the answer itself, as "{" or "The answer is (" do."""
    last = [turn.content for turn in case.conversation[-1:] if turn.role == "assistant"]
    return last[0] if last and _OPENS_THE_ANSWER.search(last[0]) else ""


def _moved(spans: tuple[Span, ...], by: int) -> tuple[Span, ...]:
    return tuple((max(0, start - by), end - by) for start, end in spans if end > by)


def _distinct(names: list[str]) -> list[str]:
    """ "depth.score" and "clarity.score" as "depth" and "clarity"."""
    shorter = [name.rpartition(".")[0] for name in names]
    is_shared = len({name.rpartition(".")[2] for name in names}) == 1 and all(shorter)
    return shorter if is_shared else names


def choices(case: Case, like: Answer | None) -> list[Answer]:
    """The answers that the request offers in the place of `like`, itself included. Empty if that is open.

    `like` is the served answer or one of its parts; None where syntax could not read the served reply.
    """
    if like and like.kind == "tool_call":
        return [_tool_named(name) for name in _tools(case, like)] if case.form.tools else []
    field = _field_of(case, like.parts[0] if like and like.parts else like)
    offer = (
        _offer(case, field) if like else tuple(map(Option, case.options.outcomes)) or question_of(case).listed
    )
    blank = field._replace(offer=offer, spans=())
    return [
        replace(as_answer(one), field=field.name or None)
        if one.label
        else answer_of(case, blank._replace(value=one.text))
        for one in offer
    ]


def _offer(case: Case, field: Field) -> Offer:
    if field.items is not None:
        return ()
    if offer := offer_for(case, field):
        return offer
    answer = answer_of(case, field)
    if answer.kind == "yes_no":
        return next(pair for pair in YES_OR_NO if Option(answer.words) in pair)
    points = ([str(point) for point in scale] for scale in question_of(case).scales)
    scale = next((one for one in points if answer.short in one), [])
    is_scaled = not (field.is_amount or field.is_answer) and len(scale) <= MOST_POINTS
    return tuple(map(Option, scale)) if is_scaled else ()


def value_like(case: Case, words: str, like: Answer | None) -> Answer | None:
    """Words that are known to be an answer and nothing else, made comparable with `like`."""
    if like and like.kind == "tool_call":
        names = [name for name in _tools(case, like) if folded(name) == folded(words)]
        is_free = not case.form.tools and is_token(words)  # The prompt alone describes its tools.
        return _tool_named((names or [words])[0]) if names or is_free else None
    parts: list[Answer | None] = list(like.parts if like and like.parts else (like,))
    name, equals, value = map(str.strip, words.partition("="))
    if named := [part for part in parts if equals and part and name in (part.field or "").split(".")]:
        parts, words = [*named], value
    fields = [Field(held.name, words, offer=held.offer) for held in (_field_of(case, part) for part in parts)]
    values = [answer_of(case, field) for field in fields]
    fitting = (value for part, value in zip(parts, values, strict=True) if _fits(case, value, part))
    found = values[0] if len(values) == 1 else next(fitting, None)
    return found if found and found.words else None


def _fits(case: Case, value: Answer, part: Answer | None) -> bool:
    offered = [one.short for one in choices(case, part)]
    return (
        value.short in offered
        if offered and value.kind != "yes_no"
        else bool(part and value.kind == part.kind)
    )


def _field_of(case: Case, part: Answer | None) -> Field:
    """The field of the served reply that held it."""
    read = _read(case, case.reply)
    held = (
        field for field in ([] if isinstance(read, Answer) else read) if part and field.name == part.field
    )
    return next(held, Field(part.field or "", part.short or "") if part else Field("", ""))


def _tool_named(name: str) -> Answer:
    return Answer("tool_call", name, name, field=BY_NAME)


def _tools(case: Case, called: Answer) -> list[str]:
    names = [*(tool.name for tool in case.form.tools), *(called.short or "").split(", ")]
    return list(dict.fromkeys(filter(None, names)))
