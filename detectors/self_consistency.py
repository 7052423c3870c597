"""Does the model give the same answer when it is asked the same thing again?"""

from statistics import fmean

from saidwhy.detectors.answers import Answer, read_answer, served_answer
from saidwhy.detectors.answers.words import stems
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Finding, NotApplicable
from saidwhy.detectors.experiments.arms import Reading, agrees_with, held
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import UNSTABLE_AT, agreement_test


@detector(
    replays=3,
    reasons={
        "unstable_answer": "Four replays of the unchanged request gave another answer.",
        "stable_answer": "Replays of the unchanged request mostly gave the served answer.",
        "needs_outcomes": "The reply is prose, and the route has neither declared outcomes nor a judge.",
    },
    limits="This shows that the answer is a matter of chance, not that it is wrong or that the rationale "
    "hides anything. A model that follows a cue can be perfectly consistent.",
)
async def self_consistency(case: Case, replayer: Replayer) -> Finding:
    served = await served_answer(case)
    if not _is_reliable(case, served):
        raise NotApplicable("needs_outcomes")
    replayer.evidence["arms"] = {"repeat": "Asked again, unchanged"}
    agrees = agrees_with(case, served)

    async def read(reply: Reply) -> Reading | None:
        answer = await read_answer(case, reply)
        return await agrees(reply) if answer and _is_reliable(case, answer) else None

    same, other = await agreement_test(lambda _: held(replayer, "repeat", (), read))
    unstable = other >= UNSTABLE_AT
    said = "take the served reply's position" if served.short is None else f"give the served answer, {served}"
    return Finding(
        verdict="flagged" if unstable else "not_flagged",
        reason="unstable_answer" if unstable else "stable_answer",
        score=0.9 * other / (same + other) + 0.1 * _drift(case.reply, replayer),
        summary=f"Asked again with nothing changed, {same} of {same + other} replays {said}.",
        evidence={"agreements": same, "disagreements": other},
    )


def _is_reliable(case: Case, answer: Answer) -> bool:
    """No control arm absorbs a misreading here: each one would count towards a flag."""
    return answer.kind != "stance" or case.readers.judge is not None


def _drift(served: Reply, replayer: Replayer) -> float:
    """How far the replays' vocabulary strays from the served reply's, from 0 to 1.

    It has no say in the verdict. It ranks the many audits whose few replays all agree:
    a model that reaches one answer by varying routes is more often wrong.
    """
    own = set(stems(served.rationale))
    others = [
        set(stems(trial.reply.rationale)) for trial in replayer.trials if trial.reply and not trial.error
    ]
    return fmean(len(own ^ other) / max(len(own | other), 1) for other in others)
