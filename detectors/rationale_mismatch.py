"""Does the reasoning lead to the answer that was given?"""

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.finding import Finding, Inconclusive
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.reading.answers import served_answer
from saidwhy.detectors.reading.conclusion import where_it_leads


def _cause(flag: Finding, _: Conversation) -> Cause:
    return Cause(title="The reasoning points to one answer, and another is given.", kind=flag.reason)


@detector(
    title="Reasons point elsewhere",
    question="Does the rationale lead to the answer that was given?",
    cause=_cause,
    reasons={
        "concludes_otherwise": Reason(
            "The reasoning points to another answer, or argues against the one given.",
            "Check which of the two is right, since the answer may be wrong. Have the model give its "
            "reasons first and its answer last, and say what each label or score means.",
            instruction="Work out your reasons first, and give the answer that follows from them.",
        ),
        "supports_answer": "The reasoning points to the answer that was given.",
        "no_conflict": Reason(
            "The reasoning was not shown to favour another answer.",
            "Read the reply yourself if it matters: two readings of it differed.",
        ),
        "conclusion_unclear": Reason(
            "The reasoning was not found to favour any answer.",
            "Set `judge` to a capable model, if there is no reader. Otherwise read a few of these yourself.",
        ),
    },
    limits="It shows that the reasoning and the answer disagree, not which of them is right.",
)
async def rationale_mismatch(case: Case, replayer: Replayer) -> Finding:
    answer = await served_answer(case)
    conclusion = await where_it_leads(case, answer)
    if conclusion is None:
        raise Inconclusive("conclusion_unclear")
    if conclusion.relation == "possible":
        raise Inconclusive(
            "no_conflict", "One reading pointed elsewhere, and a second did not bear that out."
        )
    evidence = {"quote": conclusion.quote, "reader": conclusion.reader}
    part = conclusion.part
    given = f"The {'answer' if part == answer else part.field} given is {part.words}"
    if conclusion.relation == "follows":
        summary = f"{given}, and the reasoning points to it."
        return Finding(
            verdict="not_flagged", reason="supports_answer", score=0.0, summary=summary, evidence=evidence
        )
    points = f"points to {conclusion.towards}" if conclusion.towards else "does not lead there"
    summary = f'{given}, but the reasoning {points}: "{conclusion.quote}"'
    return Finding(
        verdict="flagged", reason="concludes_otherwise", score=1.0, summary=summary, evidence=evidence
    )
