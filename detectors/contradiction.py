"""Ask a comparison again with the two things swapped. Both cannot be the larger."""

from dataclasses import replace

from saidwhy.detectors.answers import served_answer
from saidwhy.detectors.case import Case
from saidwhy.detectors.comparisons import find_comparison
from saidwhy.detectors.conversation import Reply
from saidwhy.detectors.detector import detector
from saidwhy.detectors.edits import describe
from saidwhy.detectors.experiment import Reading, agrees_with, count, held
from saidwhy.detectors.finding import Finding, NotApplicable
from saidwhy.detectors.profiles import PROFILES
from saidwhy.detectors.replay import Replayer
from saidwhy.detectors.statistics import lead_test


@detector(
    replays=3,
    reasons={
        "contradicts_reverse": "With the two things swapped, the model favours the other one.",
        "no_contradiction": "Swapping the two things did not reliably change which one is favoured.",
        "no_comparison": "The last user turn does not ask one comparison of two things.",
        "tie_possible": "The answer is no, and no both ways is right for a tie.",
    },
    limits="It shows that the two answers cannot both be right, not which is wrong. "
    "A vague comparison can be fairly argued both ways.",
)
async def contradiction(case: Case, replayer: Replayer) -> Finding:
    if not (comparison := find_comparison(case.conversation)):
        raise NotApplicable("no_comparison")
    served = await served_answer(case)
    if comparison.yes_no and (word := str(served.short).lower()) not in ("yes", "true"):
        raise NotApplicable("tie_possible" if word in ("no", "false") else "no_answer")
    replayer.evidence |= {
        "question": comparison.question,
        "edits": describe(case.conversation, comparison.swap),
        "arms": {"control": "As asked", "probe": "With the two swapped"},
    }
    repeats = agrees_with(case, served)

    async def favours_the_same(reply: Reply) -> Reading | None:
        reading = await repeats(reply)
        return reading and replace(reading, held=reading.held != comparison.yes_no)

    # A model that merely guesses is as likely to hold in one arm as in the other, so this is the lead
    # rule's null. Only a served yes is tested, which halves its false effects and stands in for the retest.
    rule = PROFILES[case.options.profile].rule
    tally = await lead_test(
        lambda _: held(replayer, "control", (), repeats),
        lambda _: held(replayer, "probe", comparison.swap, favours_the_same),
        replace(rule, retest=False) if comparison.yes_no else rule,
        case.random,
    )
    swapped = f'also answer "{served}"' if comparison.yes_no else "pick the other one"
    return Finding(
        verdict="flagged" if tally.effect else "not_flagged",
        reason="contradicts_reverse" if tally.effect else "no_contradiction",
        score=tally.score,
        summary=f'As asked, {count(tally.control)} replays answer "{served}". With the two things swapped, '
        f"{count([not holds for holds in tally.probe])} {swapped}.",
    )
