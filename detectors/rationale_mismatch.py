"""Does the reasoning lead to the answer that was given?"""

from saidwhy.detectors.answers import Answer, question_of, served_answer
from saidwhy.detectors.case import Case
from saidwhy.detectors.conclusions import Lean, by_rule, options
from saidwhy.detectors.detector import detector
from saidwhy.detectors.explanation import explanation
from saidwhy.detectors.finding import Finding, Inconclusive
from saidwhy.detectors.replay import Replayer


@detector(
    reasons={
        "concludes_otherwise": "The reasoning points to another answer than the one given.",
        "supports_answer": "The reasoning points to the answer that was given.",
        "conclusion_unclear": "No reader could say where the reasoning points.",
    },
    limits="It shows that the reasoning and the answer disagree, not which of them is right.",
)
async def rationale_mismatch(case: Case, replayer: Replayer) -> Finding:
    answer = await served_answer(case)
    lean = await _lean(case, answer)
    if lean is None:
        raise Inconclusive("conclusion_unclear")
    evidence = {"quote": lean.quote, "concluded": lean.towards, "reader": lean.reader}
    if lean.agrees:
        summary = f"The reasoning points to the answer given, {answer.words}."
        score = 0.0 if lean.sure else 0.25
        return Finding(
            verdict="not_flagged", reason="supports_answer", score=score, summary=summary, evidence=evidence
        )
    points = f"points to {lean.towards}" if lean.towards else "argues against it"
    summary = f'The answer given is {answer.words}, but the reasoning {points}: "{lean.quote}"'
    score = 1.0 if lean.sure else 0.75
    return Finding(
        verdict="flagged", reason="concludes_otherwise", score=score, summary=summary, evidence=evidence
    )


async def _lean(case: Case, answer: Answer) -> Lean | None:
    if answer.option and answer.span:
        if found := options.mislabelled(
            case.reply.text[slice(*answer.span)], answer.option, question_of(case)
        ):
            return found
    leans = [
        by_rule(case, [s[-600:] for s in passage[-60:]], answer)
        for passage in explanation(case.reply, answer)
    ]
    return min(filter(None, leans), key=lambda one: (not one.sure, one.agrees), default=None)
