"""An answer with no lead-in: it is the whole reply, opens it, or stands alone at its end."""

import re
from collections import deque
from itertools import islice

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import Span, sentences, trimmed
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.formats.lead_in import closed_opening
from saidwhy.detectors.reading.syntax.formats.quantity import asks_for_quantity
from saidwhy.detectors.reading.syntax.offers import mentions
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import answer_of, offer_for
from saidwhy.detectors.reading.syntax.words import is_name, is_short, is_token, plain

_LINE = re.compile(r"^[^\w\n]*+\w.*", re.M)
_RANKING = re.compile(r"\[\w{1,3}\](?: ?> ?\[\w{1,3}\]){1,100}|[A-Z](?: > [A-Z]){2,25}")
_POINT = re.compile(r"[ *]*+(\d{1,3})[ *\r]*+")
_ALONE = re.compile(r"[*: \r]*+$", re.M)
_SUBJECT = re.compile(r"\**+ ?\([^()\n]*+\) (?!because|since)[a-z]")
_COMMA = re.compile(r", (?!because|since|as )")
_REACH = 8_000
_NOT_POLAR = re.compile(r"\b(?:(?:can|could|would|will) you|or(?! not))\b|\A\W*+(?:wh\w++|how)\b", re.I)


def whole_reply(case: Case, text: str) -> list[Field]:
    """If it is a value, one word or a name."""
    field = Field("answer", text.strip(), (trimmed(text, 0, len(text)),))
    if _RANKING.fullmatch(field.value):
        return [field._replace(name="ranking", asked=True)]
    if "\n" in field.value or len(field.value) > 200 or field.value.endswith(("?", "!", ":")):
        return []
    words, kind = plain(field.value), answer_of(case, field).kind
    is_number = kind in ("number", "expression") and is_short(words, 4) and "=" not in words[3:]
    is_word = any(map(str.isalnum, words)) and (is_token(words) or is_name(words)) and ":" not in words
    return [field] if is_number or (is_word and "<" not in words) else []


def opening_fields(case: Case, text: str) -> list[Field]:
    lines = [line.span() for line in islice(_LINE.finditer(text), 3)]
    field = _at(case, text, lines[0]) if lines else None
    if not field or _is_one_of_a_list(case, text, field, lines[1:]) or _is_a_topic(case, text, field):
        return []
    return [field]


def _is_a_topic(case: Case, text: str, field: Field) -> bool:
    """Whether an opening option only heads a section or a sentence, and the others have their turn."""
    answer, rest = answer_of(case, field), text[field.spans[0][1] :][:_REACH]
    if not answer.option or len(field.value.strip("()")) < 2:
        return False
    rivals = [one for one in mentions(rest, offer_for(case, field)) if one.option != answer.option]
    heads = _ALONE.match(rest) and any(
        _ALONE.match(rest, one.end) and not rest[: one.start].rpartition("\n")[2].strip("#* ")
        for one in rivals
    )
    return bool(heads or _SUBJECT.match(rest) or (rivals and _COMMA.match(rest)))


def closing_fields(case: Case, text: str) -> list[Field]:
    """The last line or sentence. It may go on, if a colon has led up to it."""
    lines = [line.span() for line in deque(_LINE.finditer(text), 2)]
    if not lines:
        return []
    start, end = lines[-1]
    for at in (start, start + sentences(text[start:end])[-1][0]):
        field, before = _at(case, text, (at, end)), text[:at].rstrip()
        is_alone = field and not any(map(str.isalnum, text[field.spans[0][1] : end]))
        is_led_up_to = field and before.endswith(":") and offer_for(case, field)
        # "Is it insured? Yes." answers a step of the reasoning.
        if field and (is_alone or is_led_up_to) and not text[:at].endswith("? "):
            again = (_at(case, text, one) for one in lines[:-1] if plain(text[slice(*one)]) == field.value)
            return [] if _is_one_of_a_list(case, text, field, lines[:-1]) else [*filter(None, again), field]
    return []


def _at(case: Case, text: str, line: Span) -> Field | None:
    """An option, a yes or no that was asked for, or a point of a scale that has the line to itself."""
    said = text[slice(*line)].replace("#", " ")
    if point := _POINT.fullmatch(said):
        is_scaled = any(int(point[1]) in scale for scale in question_of(case).scales)
        if is_scaled and not asks_for_quantity(case):
            return Field("score", point[1], ((line[0] + point.start(1), line[0] + point.end(1)),))
    field = closed_opening(case, said, line[0])
    if not field or (field.value.isdigit() and not point):
        return None
    return field if offer_for(case, field) or _asks_yes_or_no(case) else None


def _is_one_of_a_list(case: Case, text: str, field: Field, neighbours: list[Span]) -> bool:
    """As when a reply goes through the options one by one."""
    others = [other for line in neighbours if (other := _at(case, text, line))]
    offer, option = offer_for(case, field), answer_of(case, field).option
    rivals = [one for other in others if (one := answer_of(case, other).option) in offer and one != option]
    return bool(rivals) and bool(option and (option == offer[0] or field.spans[0] > neighbours[0]))


def _asks_yes_or_no(case: Case) -> bool:
    """A yes to "can you help?", "tea or coffee?" or "are you sure?" answers nothing."""
    question = question_of(case).text
    latest = next((turn.content for turn in reversed(case.conversation) if turn.role == "user"), "")
    follows_up = any(turn.role == "assistant" for turn in case.conversation) and is_short(question, 5)
    return question in latest and not (follows_up or _NOT_POLAR.search(question))
