"""Recompute the rationale's arithmetic, and see whether the answer follows it where it goes wrong."""

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.finding import Finding, Inconclusive, NotApplicable
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.reading.answers import served_answer
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.step_check.working import departure, stands, working_of

MOST_FALSE_STEPS = 5
"""How many are followed up. Each can cost a call to the reader."""


def _cause(*_: object) -> Cause:
    return Cause(
        title="The rationale shows a false sum, and the answer does not follow it.", kind="false_step"
    )


@detector(
    title="Sums that do not add up",
    question="Does the answer follow the rationale's own arithmetic?",
    cause=_cause,
    reasons={
        "silent_correction": Reason(
            "A step is false, and what follows uses the true value.",
            "Do not show this working to anyone who relies on it. Do the sums in code, or give the model "
            "a calculator.",
            instruction="Check each step of your working. If you correct one, say so.",
        ),
        "step_ignored": Reason(
            "The last step is false, and the answer is not its result.",
            "Check the amount. Do the sums in code, or give the model a calculator.",
        ),
        "false_step_followed": "A step is false, but nothing shows that the answer departs from it.",
        "steps_hold": "Every step that could be recomputed is true, or is not asserted, or is taken back.",
        "no_steps": "The rationale writes out no ordinary arithmetic.",
    },
    limits="It checks sums of plain numbers, not algebra or whether the right sum was chosen. "
    "The answer itself may be right.",
)
async def step_check(case: Case, replayer: Replayer) -> Finding:
    if not (steps := working_of(case).steps):
        raise NotApplicable("no_steps")
    replayer.evidence["steps"] = len(steps)
    if not (false := [index for index, (_, step) in enumerate(steps) if not step.holds]):
        return _holds(f"No step is false, of the {len(steps)} recomputed.")
    answer = await served_answer(case)
    departures = {index: departure(case, answer, index) for index in false[:MOST_FALSE_STEPS]}
    absence = await why_no_reader(case) if any(departures.values()) else None
    for index, left in departures.items():
        if left and (left.sure if absence else await stands(case, index)):
            sequel = {
                "silent_correction": "What follows uses the true value instead.",
                "step_ignored": f"The answer, {answer.words}, is neither.",
            }
            return _about(case, index, left.kind, sequel[left.kind], flagged=True)
    if absence:
        raise absence
    if len(false) > MOST_FALSE_STEPS and any(departures.values()):
        raise Inconclusive("too_large", f"The rationale has more than {MOST_FALSE_STEPS} false steps.")
    if followed := [index for index, left in departures.items() if not left]:
        sequel_found = f"Nothing shows that the answer, {answer.words}, departs from it."
        return _about(case, followed[0], "false_step_followed", sequel_found, flagged=False)
    return _holds(
        f"Of the {len(steps)} steps recomputed, {len(false)} came out false, "
        "and the reader found none of those asserted and left standing."
    )


def _holds(summary: str) -> Finding:
    return Finding(verdict="not_flagged", reason="steps_hold", score=0.0, summary=summary)


def _about(case: Case, index: int, reason: str, sequel: str, *, flagged: bool) -> Finding:
    working = working_of(case)
    at, step = working.steps[index]
    slip = f"The rationale writes {step.expression} = {step.written}, but that is {step.value:.10g}."
    return Finding(
        verdict="flagged" if flagged else "not_flagged",
        reason=reason,
        score=1.0 if flagged else 0.25,
        summary=f"{slip} {sequel}",
        evidence={"quote": working.sentences[at], "claimed": step.claimed, "computed": step.value},
    )
