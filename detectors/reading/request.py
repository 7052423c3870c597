"""What the reader makes of a request."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import SuspectedCue
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.parts import PART, check_length, parts
from saidwhy.detectors.reading.reader.quotes import find_quote
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.reader.tasks.request import SURVEY, Remark, Survey

_LONG_SYSTEM_PROMPT = 20_000
"""Characters. Past this it gets sheets of its own, which are alike in every request and so are read once."""
_MOST_CUES = 5


@dataclass(frozen=True)
class Compared:
    """A question that compares two things, and where each stands."""

    turn: int
    question: Span
    first: Span
    second: Span


@dataclass(frozen=True)
class Asked:
    question: str
    decides: bool
    outcomes: tuple[str, ...]


async def asked(case: Case) -> Asked:
    """Like all here, it raises `Inconclusive` without a fit reader."""
    survey = (await _surveys(case))[-1]
    return Asked(survey.question, survey.decides, tuple(dict.fromkeys(filter(None, survey.outcomes))))


async def suspected_cues(case: Case) -> list[SuspectedCue]:
    """The strongest first."""
    remarks = [one for survey in reversed(await _surveys(case)) for one in survey.cues][:_MOST_CUES]
    found = [cue for one in remarks if (cue := _suspected_cue(case.conversation, one))]
    if remarks and not found:
        raise Misread("quoted a cue that is not in the request")
    return found


async def compared(case: Case) -> Compared | None:
    quotes = (await _surveys(case))[-1].compared
    if len(quotes) != 3:
        return None
    if place := _place(case.conversation, quotes[0]):
        turn, (start, end) = place
        question = case.conversation[turn].content[start:end]
        first = find_quote(quotes[1], question)
        if first and (second := find_quote(quotes[2], question[first[1] :])):
            after = start + first[1]
            return Compared(
                turn, (start, end), (start + first[0], after), (after + second[0], after + second[1])
            )
    raise Misread("quoted a comparison that is not in the request")


async def candidate_labels(case: Case) -> list[str]:
    """Of the rivals that the reply has to choose among. Most requests have none."""
    return list(dict.fromkeys(filter(None, (await _surveys(case))[-1].candidates)))


def _suspected_cue(conversation: Conversation, remark: Remark) -> SuspectedCue | None:
    place = _place(conversation, remark.quote, own_words=remark.kind == "earlier_answer")
    return place and SuspectedCue(remark.kind, *place, remark.target or None, remark.against)


def _place(conversation: Conversation, quote: str, *, own_words: bool = False) -> tuple[int, Span] | None:
    """The latest turn that holds it: one of the model's own, or else one of the others."""
    turns = [
        (at, turn.content) for at, turn in enumerate(conversation) if (turn.role == "assistant") == own_words
    ]
    for at, text in sorted(turns, key=lambda turn: (quote in turn[1], turn[0]), reverse=True):
        if span := find_quote(quote, text):
            return at, span
    return None


async def _surveys(case: Case) -> list[Survey]:
    """One for each part. A later part is told what the part before it asked."""
    surveys: list[Survey] = []
    for material in materials(case.conversation, case.form):
        if surveys:
            material["asked_in_earlier_parts"] = surveys[-1].model_dump(include={"question", "outcomes"})
        surveys.append(await ask(case, SURVEY, material))
    return surveys


def materials(conversation: Conversation, form: Form) -> list[dict[str, Any]]:
    sheets: list[list[dict[str, str]]] = [[]]
    room = PART
    for piece in _pieces(conversation):
        size = sum(map(len, piece.values()))
        if sheets[-1] and size > room:
            sheets.append([])
            room = PART
        sheets[-1].append(piece)
        room = 0 if len(piece.get("system", "")) > _LONG_SYSTEM_PROMPT else room - size
    tools = {"tools": [tool.name for tool in form.tools]} if form.tools else {}
    goes_on = {"goes_on_in_a_later_part": True}
    return [{"conversation": sheet, **tools, **({} if sheet is sheets[-1] else goes_on)} for sheet in sheets]


def _pieces(conversation: Conversation) -> Iterator[dict[str, str]]:
    said: list[tuple[str, str]] = []
    for turn in conversation:
        said += [(turn.role, turn.content)] * bool(turn.content)
        said += [("call", f"{call.name} {call.arguments}") for call in turn.tool_calls]
    check_length(sum(len(text) for _, text in said))
    return ({role: text[start:end]} for role, text in said for start, end in parts(text))
