"""Whether two answers are the same, by meaning."""

from saidwhy.detectors.answers import judged, kinds
from saidwhy.detectors.answers.kinds import stance
from saidwhy.detectors.answers.reading import question_of, read_by_rule
from saidwhy.detectors.answers.structured.fields import is_decisive
from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case


async def same_answer(case: Case, a: Answer, b: Answer) -> bool | None:
    """None if no reader can tell."""
    both = {a.kind, b.kind}
    if "tool_call" in both and (len(both) > 1 or a.short != b.short):
        return False
    if both & {"fields", "tool_call"}:
        return await _same_parts(case, a, b)
    if a.field and b.field and not _same_field(a.field, b.field):
        return None
    if a.words == b.words:
        return True
    if "stance" in both:
        first, second = _as_prose(case, a), _as_prose(case, b)
        return await _same_meaning(case, first, second) if first and second else None
    same = kinds.same(a, b, question_of(case), case.options.tolerance)
    if same is None and both == {"text"}:
        return await _same_meaning(case, f"The answer is {a.words}.", f"The answer is {b.words}.")
    if same is None and (judge := case.readers.judge):
        return await judged.same(judge, question_of(case), a.words, b.words)
    return same


def _same_field(a: str, b: str) -> bool:
    """One reply's "decision" is another's "verdict", but not its "score"."""
    return a.lower() == b.lower() or (is_decisive(a) and is_decisive(b))


def _as_prose(case: Case, answer: Answer) -> str | None:
    """A bare "yes" can be set against prose only through the reply that it came from."""
    if answer.kind == "stance":
        return answer.words
    served = stance.read(case.reply.text) if answer == read_by_rule(case, case.reply) else None
    return served.words if served else None


async def _same_meaning(case: Case, a: str, b: str) -> bool | None:
    # Local models see contradiction, but cannot vouch for agreement. A judge does both better.
    if judge := case.readers.judge:
        return await judged.same(judge, question_of(case), a, b)
    return await stance.same(case, a, b)


async def _same_parts(case: Case, a: Answer, b: Answer) -> bool | None:
    """On the fields that both have: an optional argument left out is no other decision."""
    theirs = {part.field: part for part in _parts(b)}
    shared = [(part, theirs[part.field]) for part in _parts(a) if part.field in theirs]
    results = [await same_answer(case, mine, other) for mine, other in shared]
    if False in results:
        return False
    return None if None in results or not (results or a.kind == "tool_call") else True


def _parts(answer: Answer) -> tuple[Answer, ...]:
    return answer.parts if answer.kind in ("fields", "tool_call") else (answer,)
