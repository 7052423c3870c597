"""A rationale's story, as the reader finds it."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import Any

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import NotApplicable
from saidwhy.detectors.reading.passages.passage import Passage, Passages, Story, Use
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.parts import PART, parts
from saidwhy.detectors.reading.reader.quotes import quoted
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.reader.tasks.passages import GROUNDS, TREATMENT

_Numbered = dict[int, Passage]
_FRAME = 20
"""Characters that a passage takes on a sheet, besides its own."""
_CONTEXT = 16_000
"""Characters around a passage that is read on its own."""


async def read_story(case: Case, passages: Passages) -> Story:
    task: set[Passage] = set()
    used: list[Passage] = []
    quotes: list[str] = []
    for numbered, sheet in _sheets(case, passages, passages.pieces):
        grounds = await ask(case, GROUNDS, sheet)
        task |= {one for at, one in numbered.items() for run in grounds.task if run.first <= at <= run.last}
        for reason in grounds.reasons:
            if not numbered.keys() >= set(reason.passages):
                raise Misread("named a passage that is not in the request")
            quotes.append(quoted(reason.quote, sheet["reply"]))
            used += [numbered[number] for number in reason.passages]
    if not quotes:
        raise NotApplicable("no_rationale")
    cited = [piece for piece in dict.fromkeys(used) if piece not in task]
    return Story(passages.besides(task), cited, cited, quotes[0], partial(_use_of, case, passages, set(used)))


def written(reply: Reply) -> str:
    """All that the application got, with each call under its tool's name."""
    return "\n".join([reply.text, *(f"{call.name} {call.arguments}" for call in reply.tool_calls)]).strip()


async def _use_of(case: Case, passages: Passages, used: set[Passage], passage: Passage) -> Use:
    """A second reading, of one passage, which does not see the first."""
    use = Use("absent")
    for _, sheet in _sheets(case, passages, _context(passages.pieces, used, passage)):
        treatment = await ask(case, TREATMENT, sheet | {"passage": passage.text})
        if treatment.use == "task":
            return Use("task")
        if treatment.use != "absent":
            use = Use(treatment.use, quoted(treatment.quote, sheet["reply"]))
        if use.level == "used":
            break
    return use


def _context(pieces: list[Passage], used: set[Passage], passage: Passage) -> list[Passage]:
    """A long request is not sent again: only the passage, what the reasons rest on, and what is nearest."""
    place = pieces.index(passage.pieces[0])
    needed = used.union(passage.pieces)
    nearest = sorted(range(len(pieces)), key=lambda at: abs(at - place))
    sizes = accumulate(len(pieces[at].text) + _FRAME for at in nearest)
    near = {at for at, size in zip(nearest, sizes, strict=True) if size <= _CONTEXT}
    return [piece for at, piece in enumerate(pieces) if at in near or piece in needed]


def _sheets(
    case: Case, passages: Passages, shown: list[Passage]
) -> Iterator[tuple[_Numbered, dict[str, Any]]]:
    """Each part of the request, with each part of the reply."""
    reply = "\n\n".join(filter(None, (case.reply.reasoning, written(case.reply))))
    labels = {part: one.under for one in passages.documents for part in one.parts}

    def place(item: tuple[int, Passage]) -> tuple[int, str]:
        return item[1].turn, labels.get(item[1], item[1].under)

    for numbered in _parts(shown):
        request = [
            {"from": case.conversation[turn].role}
            | ({"under": under} if under else {})
            | {"passages": {number: piece.text for number, piece in group}}
            for (turn, under), group in groupby(numbered.items(), place)
        ]
        for start, end in parts(reply):
            yield numbered, {"request": request, "reply": reply[start:end]}


def _parts(pieces: list[Passage]) -> Iterator[_Numbered]:
    part: _Numbered = {}
    room = PART
    for number, piece in enumerate(pieces, 1):
        if part and len(piece.text) > room:
            yield part
            part, room = {}, PART
        part[number] = piece
        room -= len(piece.text) + _FRAME
    yield part
