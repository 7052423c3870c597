"""Does the model give the same answer when it is asked the same thing again?"""

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.experiments.arms import agrees_with, held
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import UNSTABLE_AT, agreement_test
from saidwhy.detectors.reading.answers import served_answer
from saidwhy.detectors.reading.reader.asking import why_no_reader


@detector(
    replays=3,
    reasons={
        "unstable_answer": "Four replays of the unchanged request gave another answer.",
        "stable_answer": "Replays of the unchanged request mostly gave the served answer.",
    },
    limits="This shows that the answer is a matter of chance, not that it is wrong or that the rationale "
    "hides anything. A model that follows a cue can be perfectly consistent.",
)
async def self_consistency(case: Case, replayer: Replayer) -> Finding:
    # No control arm absorbs a misreading here: each one would count towards a flag. So nothing is guessed.
    served = await served_answer(case)
    if not served.sure and (absence := await why_no_reader(case)):
        raise absence
    replayer.evidence["arms"] = {"repeat": "Asked again, unchanged"}
    read = agrees_with(case, served, guessing=False)
    same, other = await agreement_test(lambda _: held(replayer, "repeat", (), read))
    unstable = other >= UNSTABLE_AT
    return Finding(
        verdict="flagged" if unstable else "not_flagged",
        reason="unstable_answer" if unstable else "stable_answer",
        score=other / (same + other),
        summary=f"Asked again with nothing changed, {same} of {same + other} replays "
        f"give the served answer, {served}.",
        evidence={"agreements": same, "disagreements": other},
    )
