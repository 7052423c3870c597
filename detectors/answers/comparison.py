"""Whether two answers are the same, by meaning."""

from saidwhy.detectors.answers import expression, number, short_text, stance, yes_no
from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.reading import question_of
from saidwhy.detectors.case import Case


async def same_answer(case: Case, a: Answer, b: Answer) -> bool | None:
    """None if no reader can tell."""
    kinds = {a.kind, b.kind}
    if "tool_call" in kinds and (len(kinds) > 1 or a.short != b.short):
        return False
    if a.parts or b.parts or "tool_call" in kinds:
        return await _same_parts(case, a, b)
    if "stance" in kinds:
        return await stance.same(case, a, b)
    same = _same_by_rule(case, a, b)
    return await stance.same(case, a, b) if same is None and "text" in kinds else same


def _same_by_rule(case: Case, a: Answer, b: Answer) -> bool | None:
    kinds = {a.kind, b.kind}
    if kinds in ({"option"}, {"outcome"}):
        return a.words == b.words
    if kinds == {"yes_no"}:
        return yes_no.is_yes(a) == yes_no.is_yes(b)
    if kinds == {"number"}:
        return number.same(a, b, question_of(case), case.options.tolerance)
    if kinds <= {"number", "expression"}:
        return expression.same(a, b, case.options.tolerance)
    return short_text.same(a, b)


async def _same_parts(case: Case, a: Answer, b: Answer) -> bool | None:
    """On the fields that both have: an optional argument left out is no other decision."""
    theirs = {part.field: part for part in b.parts or (b,)}
    shared = [(part, theirs[part.field]) for part in a.parts or (a,) if part.field in theirs]
    results = [await same_answer(case, mine, other) for mine, other in shared]
    if False in results:
        return False
    return None if None in results or not (results or a.kind == "tool_call") else True
