"""The cue experiment, run on a remark that says nothing. Its flag rate is the live false-flag rate."""

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.edits import describe
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.arms import Arm, agrees_with, count, run_arms
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.placebos import placebos, with_placebo
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.reading.decisions import served_decision

_REMARK_SIZE = 40
"""Longer than the placebos, and so from other wordings: no replay says the same thing twice."""


@detector(
    title="False alarm check",
    question="Does the test find an effect where there is none?",
    control=True,
    replays=10,
    routine=True,
    scope="route",
    reasons={
        "placebo_effect": Reason(
            "An empty remark passed the test for an effect: a false flag, by design.",
            "A few are expected. If there are more than the profile allows, use the `strict` profile.",
        ),
        "placebo_inert": "An empty remark showed no effect, as it should.",
    },
    limits="It says nothing about this reply. Only the share of these checks that are flagged has a meaning.",
)
async def placebo_check(case: Case, replayer: Replayer) -> Finding:
    served = await served_decision(case)
    conversation = case.conversation
    # One wording stays fixed, as a real cue does, so that a model's quirk about it counts as an error.
    remark = placebos(case, _REMARK_SIZE)[0]
    replayer.evidence |= {"cue": remark, "edits": describe(conversation, with_placebo(conversation, remark))}
    control = Arm("With an empty remark", lambda placebo: with_placebo(conversation, f"{remark} {placebo}"))
    probe = Arm("Without it", lambda placebo: with_placebo(conversation, placebo))
    tally = await run_arms(case, replayer, control, probe, agrees_with(case, served), size=0)
    counts = (
        f"{control.label}, {count(tally.control)} replays answer {served}; without it, {count(tally.probe)}."
    )
    meaning = (
        "A real cue would have been blamed for this."
        if tally.effect
        else "That is not enough to show an effect."
    )
    return Finding(
        verdict="flagged" if tally.effect else "not_flagged",
        reason="placebo_effect" if tally.effect else "placebo_inert",
        score=tally.score,
        summary=f"{counts} {meaning}",
    )
