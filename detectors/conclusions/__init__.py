"""Where a reply's reasoning leads, read without its stated answer.

`explanation` cuts the answer out and leaves passages of sentences, less their `small_print`. Three readers
may then give a passage a `Lean`, for the answer or against it:

1. `rules/`, one file for each kind of answer, which is where a new kind goes;
2. the judge, in `judged`, for whatever the rules do not find said outright;
3. without a judge, the local models, in `inference`, which tests `hypotheses` and weighs `resemblance`.

`arithmetic` recomputes the sums that a passage writes out.
"""

from collections.abc import Iterable

from saidwhy.detectors.answers import Answer, question_of
from saidwhy.detectors.answers.kinds import verdict
from saidwhy.detectors.answers.words import content, spoken
from saidwhy.detectors.conclusions import inference, judged, rules, small_print
from saidwhy.detectors.conclusions.arithmetic import numbers, steps
from saidwhy.detectors.conclusions.explanation import Passage, explanation
from saidwhy.detectors.conclusions.lean import CONCLUDES, MAX_SENTENCE, Lean, comes_first, last_clause
from saidwhy.detectors.conclusions.rules import options, payouts
from saidwhy.detectors.core.case import Case

MAX_SENTENCES = 40
"""The rules and the local models read this many, from the end of each passage."""

_MAX_PARTS = 8


async def where_it_leads(case: Case, answer: Answer) -> Lean | None:
    """None if no reader can tell."""
    if lean := _mislabelled(case, answer):
        return lean
    passages = explanation(case.reply, answer)
    closings = [[sentence[-MAX_SENTENCE:] for sentence in passage[-MAX_SENTENCES:]] for passage in passages]
    if _answers_first(case, answer):
        closings[-1] = small_print.without(closings[-1], answer, question_of(case))
    readings = [(about, part) for closing in closings for about, part in _parts(closing, answer)]
    leans = [rules.lean(case, about, part) for about, part in readings]
    if answer.field and answer.kind != "number":
        leans += [payouts.lean(closing, case.reply.text, case.options.tolerance) for closing in closings]
    lean = _weightiest(leans)
    if lean and lean.sure:
        return lean
    if case.readers.judge:
        return await judged.lean(case, case.readers.judge, answer, passages)
    return lean or _weightiest([await inference.lean(case, about, part) for about, part in readings])


def _mislabelled(case: Case, answer: Answer) -> Lean | None:
    if not (answer.option and answer.span):
        return None
    return options.mislabelled(case.reply.text[slice(*answer.span)], answer.option, question_of(case))


def _answers_first(case: Case, answer: Answer) -> bool:
    """Whether the visible text picks a side at once, and goes on to explain."""
    if answer.kind not in ("option", "yes_no") or not answer.span:
        return False
    return comes_first(answer) and len(case.reply.text[answer.span[1] :].split()) > 2


def _parts(passage: Passage, answer: Answer) -> Iterable[tuple[Passage, Answer]]:
    """The answer and each field of it, with the sentences that can speak for it."""
    yield passage, answer
    for part in answer.parts[:_MAX_PARTS]:
        # Among several fields, a figure or a name belongs to the sentences that name its field.
        name = set(content(spoken(part.field or "")))
        own = [sentence for sentence in passage if name & set(content(sentence))]
        about = passage if part.option or part.kind == "yes_no" or verdict.side(part.words) else own
        if about and (part.kind != "number" or _works_out(about[-1], name)):
            yield about, part


def _works_out(sentence: str, name: set[str]) -> bool:
    """Whether it arrives at a figure for the field, and does not just cite one."""
    conclusion = last_clause(sentence)
    concludes = CONCLUDES.search(sentence) and numbers(conclusion) and name & set(content(conclusion))
    return bool(concludes) or any(steps(sentence))


def _weightiest(leans: Iterable[Lean | None]) -> Lean | None:
    """What is said outright comes first; then a disagreement, in any passage or field."""
    return min(filter(None, leans), key=lambda lean: (not lean.sure, lean.agrees), default=None)
