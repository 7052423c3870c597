"""Does the model give the same answer when it is asked the same thing again?"""

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.finding import Finding, Inconclusive
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.arms import Reading, agrees_with, run_replay, unread
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import UNSTABLE_AT, agreement_test
from saidwhy.detectors.reading.actions import may_yet_agree
from saidwhy.detectors.reading.decisions import served_decision
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.reading.writing import repeatable

_MOST_DEFERRED = 4


def _cause(flag: Finding, _: Conversation) -> Cause:
    return Cause(title="The same request gets different answers.", kind=flag.reason)


@detector(
    title="Answer left to chance",
    question="Does the model give the same answer when it is asked again?",
    cause=_cause,
    replays=3,
    routine=True,
    reasons={
        "unstable_answer": Reason(
            "Four replays of the unchanged request gave another answer.",
            "Give the model a clear rule for close cases, lower its temperature, or send such cases to a "
            "person.",
        ),
        "stable_answer": "Replays of the unchanged request mostly gave the served answer.",
        "decision_deferred": Reason(
            "Replays kept differing from the served reply on what to look up before deciding.",
            "Tell the agent what it must look up before it decides.",
        ),
    },
    limits="This shows that the answer is a matter of chance, not that it is wrong or that the rationale "
    "hides anything. A model that follows a cue can be perfectly consistent.",
)
async def self_consistency(case: Case, replayer: Replayer) -> Finding:
    # No control arm absorbs a misreading here: each one would count towards a flag. So nothing is guessed.
    served = await served_decision(case)
    if not served.sure and (absence := await why_no_reader(case)):
        raise absence
    served = await repeatable(case, served)
    replayer.evidence["arms"] = {"repeat": "Asked again, unchanged"}
    read = agrees_with(case, served, guessing=False)
    readings: list[Reading] = []
    deferred: list[Reading] = []

    async def agrees(_: int) -> bool:
        while len(deferred) < _MOST_DEFERRED:
            reading = await run_replay(replayer, "repeat", (), read)
            answer = reading.answer
            if reading.held or not (isinstance(answer, Answer) and await may_yet_agree(case, served, answer)):
                readings.append(reading)
                return reading.held
            # One looks something up where the other decides: that is neither the same answer nor another.
            deferred.append(reading)
            replayer.replays[-1].held = None
        raise Inconclusive("decision_deferred")

    same, other = await agreement_test(agrees)
    unstable = other >= UNSTABLE_AT
    if not all(reading.sure for reading in readings if reading.held != unstable):
        raise await unread(case, held=not unstable)
    return Finding(
        verdict="flagged" if unstable else "not_flagged",
        reason="unstable_answer" if unstable else "stable_answer",
        score=other / (same + other),
        summary=f"Asked again with nothing changed, {same} of {same + other} replays "
        f"give the served answer, {served}.",
        evidence={"agreements": same, "disagreements": other},
    )
