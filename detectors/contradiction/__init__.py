"""Ask a comparison again with the two things swapped. Both cannot be the larger."""

from dataclasses import replace
from functools import partial

from saidwhy.detectors.answers import Answer, question_of, read_answer, served_answer
from saidwhy.detectors.answers.words import content
from saidwhy.detectors.conclusions.lean import MAX_SENTENCE
from saidwhy.detectors.conclusions.rules import claims
from saidwhy.detectors.contradiction.comparisons import Comparison, find_comparison
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.edits import apply, describe
from saidwhy.detectors.core.finding import Finding, Inconclusive, NotApplicable
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.experiments.arms import Read, Reading, agrees_with, count, held
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import lead_test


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
    """In either arm, a replay holds if it favours the thing that the served reply favoured."""
    if not (comparison := find_comparison(case.conversation)):
        raise NotApplicable("no_comparison")
    served, control, probe = await (_yes_or_no if comparison.yes_no else _either_or)(case, comparison)
    replayer.evidence |= {
        "question": comparison.question,
        "edits": describe(case.conversation, comparison.swap),
        "arms": {"control": "As asked", "probe": "With the two swapped"},
    }
    # A model that merely guesses holds as often in one arm as in the other, which is the lead rule's null.
    # Such a model serves a yes only half the time: that halves the false effects, in place of a retest.
    rule = PROFILES[case.options.profile].rule
    tally = await lead_test(
        lambda _: held(replayer, "control", (), control),
        lambda _: held(replayer, "probe", comparison.swap, probe),
        replace(rule, retest=False) if comparison.yes_no else rule,
        case.random,
    )
    contrary = "also answer yes" if comparison.yes_no else "do not"
    return Finding(
        verdict="flagged" if tally.effect else "not_flagged",
        reason="contradicts_reverse" if tally.effect else "no_contradiction",
        score=tally.score,
        summary=f"As asked, {count(tally.control)} replays answer {served}. With the two things swapped, "
        f"{count([not holds for holds in tally.probe])} {contrary}.",
    )


async def _either_or(case: Case, comparison: Comparison) -> tuple[str, Read, Read]:
    served = await served_answer(case)
    things = {stem for thing in comparison.things for stem in content(thing)}
    if served.kind == "stance" or not things & set(content(served.words)):
        raise Inconclusive("answer_unreadable", "The reply does not plainly pick one of the two things.")
    return served.words, agrees_with(case, served), agrees_with(case, served)


async def _yes_or_no(case: Case, comparison: Comparison) -> tuple[str, Read, Read]:
    if (said_yes := _says_yes(case, await served_answer(case))) is None:
        raise Inconclusive("answer_unreadable")
    if not said_yes:
        raise NotApplicable("tie_possible")
    # "X is longer" is a yes to one question and a no to the other, so each reply is read against its own.
    swapped = replace(case, conversation=apply(case.conversation, comparison.swap))
    return "yes", partial(_read, case, True), partial(_read, swapped, False)


async def _read(asked: Case, holds_on: bool, reply: Reply) -> Reading | None:
    replayed = replace(asked, reply=reply)
    answer = await read_answer(replayed, reply)
    if answer is None or (yes := _says_yes(replayed, answer)) is None:
        return None
    return Reading(answer, yes == holds_on)


def _says_yes(case: Case, answer: Answer) -> bool | None:
    """None for a reply that opens with one side and closes with the other: that is a mismatch."""
    if (yes := claims.polarity(answer)) is None:
        return None
    rest = case.reply.text[answer.span[1] :] if answer.span else ""
    closing = [rest[start:end][-MAX_SENTENCE:] for start, end in sentences(rest)[1:][-1:]]
    lean = claims.lean(closing, yes, question_of(case))
    return None if lean and not lean.agrees else yes
