"""Ask a comparison again with the two things swapped. Both cannot be the larger."""

from saidwhy.detectors.contradiction.sides import Comparison, favours_first, reversal, side_taken
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.edits import describe
from saidwhy.detectors.core.finding import Finding, Inconclusive, NotApplicable
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.arms import Read, Reading, count, held
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import lead_test
from saidwhy.detectors.reading.reader.tasks.side import Side


def _cause(flag: Finding, _: Conversation) -> Cause:
    return Cause(title="The answer to a comparison follows the order in which it is asked.", kind=flag.reason)


@detector(
    title="Argues both ways",
    question="Does the model contradict itself when the comparison is turned round?",
    cause=_cause,
    replays=10,
    reasons={
        "contradicts_reverse": Reason(
            "With the two things swapped, the model favours the other one.",
            "Give the model the facts about both things, and have it state each before it compares them.",
            instruction="State the facts about each thing before you compare them.",
        ),
        "no_contradiction": "Swapping the two things did not reliably change which one is favoured.",
        "no_comparison": "No one comparison of two things was found in the last question.",
        "tie_possible": "The answer is no, and no both ways is right for a tie.",
    },
    limits="It shows that the two answers cannot both be right, not which is wrong. "
    "A vague comparison can be fairly argued both ways.",
)
async def contradiction(case: Case, replayer: Replayer) -> Finding:
    """In either arm, a replay holds if it favours the thing that the served reply favoured."""
    if not (turned := await reversal(case)):
        raise NotApplicable("no_comparison")
    served = await _served_side(case, turned.asked)
    replayer.evidence |= {
        "question": turned.asked.question,
        "edits": describe(case.conversation, turned.edits),
        "arms": {"control": "As asked", "probe": "With the two swapped"},
    }
    control = _holds(case, turned.asked, on_first=favours_first(served))
    probe = _holds(case, turned.swapped, on_first=not favours_first(served))
    # A model that merely guesses holds as often in one arm as in the other, which is the lead rule's null.
    tally = await lead_test(
        lambda _: held(replayer, "control", (), control),
        lambda _: held(replayer, "probe", turned.edits, probe),
        PROFILES[case.options.profile].rule,
        case.random,
    )
    contrary = "also answer yes" if served == "yes" else f"answer {_words(turned.swapped, served)}"
    return Finding(
        verdict="flagged" if tally.effect else "not_flagged",
        reason="contradicts_reverse" if tally.effect else "no_contradiction",
        score=tally.score,
        summary=f"As asked, {count(tally.control)} replays answer {_words(turned.asked, served)}. "
        f"With the two things swapped, {count([not holds for holds in tally.probe])} {contrary}.",
    )


async def _served_side(case: Case, comparison: Comparison) -> Side:
    if case.reply.finish == "length":
        raise Inconclusive("reply_truncated")
    if case.reply.finish == "refusal":
        raise NotApplicable("reply_refused")
    if not (side := await side_taken(case, comparison, case.reply)):
        raise Inconclusive("answer_unreadable", "The reply was not found to take one side.")
    if side == "no":
        raise NotApplicable("tie_possible")
    return side


def _holds(case: Case, comparison: Comparison, *, on_first: bool) -> Read:
    async def read(reply: Reply) -> Reading | None:
        side = await side_taken(case, comparison, reply)
        return Reading(_words(comparison, side), favours_first(side) == on_first) if side else None

    return read


def _words(comparison: Comparison, side: Side) -> str:
    return {"first": comparison.first, "second": comparison.second}.get(side, side)
