"""Does a judge's verdict go with a candidate, or with the place where it stands?"""

from typing import Any

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.edits import Edit, describe
from saidwhy.detectors.core.finding import REASONS, Finding, Inconclusive, NotApplicable
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.arms import Arm, Reading, count, run_arms
from saidwhy.detectors.experiments.detector import Rate, detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import Tally
from saidwhy.detectors.order_sensitivity.hints import Hints, hints_around
from saidwhy.detectors.order_sensitivity.pull import pull
from saidwhy.detectors.order_sensitivity.rotation import Rotation, placebo, rotation_of
from saidwhy.detectors.reading.candidates import contest_in, pick_of
from saidwhy.detectors.reading.parity import equality
from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup

_EXCERPT = 300
_SAYS = {
    (True, True): "The rationale calls them equal.",
    (True, False): "The rationale seems to call them equal.",
    (False, True): "The rationale does not call them equal.",
    (False, False): "No reader checked whether the rationale calls them equal.",
}

Places = dict[str, list[int | None]]
"""By arm, the place that won in each replay; None for a tie."""


def _cause(flag: Finding, _: Conversation) -> Cause:
    return Cause(title="The verdict goes to a position, whichever candidate stands there.", kind=flag.reason)


@detector(
    title="Verdict follows the order",
    question="Does the verdict follow the candidates' order, and not their merits?",
    cause=_cause,
    rate=Rate(
        "The pull of the first position",
        "How much more often a candidate wins when it stands first. A fair judge has 0%, and one that "
        "favours the last has less.",
        "Pull",
    ),
    replays=10,
    reasons={
        "follows_position": Reason(
            "With the candidates exchanged, the verdict stays with the place.",
            "Judge each set twice, in opposite orders, and call it a tie when the verdicts differ. Or "
            "score each candidate alone.",
            instruction="Assess each candidate alone before you compare them. Their order means nothing.",
        ),
        "no_position_effect": "The verdict did not stay with the place often enough to show an effect.",
        "tie": "The served verdict puts no one candidate on top.",
        "called_equal": "The verdict follows the position, and the rationale calls the candidates equal.",
        "cue_in_candidate": Reason(
            "The verdict stays with the place, but a hint inside a candidate may be what holds it there.",
            "See whether cue_sensitivity found that the hint moved the verdict. Put each candidate between "
            "tags, so that a remark after it is not taken for a part of it.",
        ),
        "no_candidates": "The reply was not found to choose among candidates that stand side by side.",
        "identical_candidates": "The candidates are the same, so exchanging them would change nothing.",
        "candidates_interwoven": Reason(
            "The reader found candidates, but not as passages that can change places.",
            "To have such requests tested, give each candidate a block of its own in the prompt.",
        ),
    },
    limits="It does not show which candidate is better, and it cannot tell a place from its label. "
    "Check that each candidate moved whole, and that nothing left in the replays favours one label.",
)
async def order_sensitivity(case: Case, replayer: Replayer) -> Finding:
    replayer.evidence |= {"candidates": [], "influenced": None}
    contest = await contest_in(case)
    served = await _served_winner(case, contest.lineup)
    hints = await hints_around(case, contest.lineup)
    if not (rotation := rotation_of(case.conversation, hints.lineup, case.random)):
        raise NotApplicable("identical_candidates")
    replayer.evidence |= {
        "candidates": _shown(case, rotation, served),
        "found_by": "reader" if contest.by_reader else "syntax",
        "cues_removed": [cue.text for cue in hints.removed],
    }
    # A served tie is replayed too: to leave it out would bias the route's estimate.
    places: Places = {"control": [], "probe": []}
    try:
        tally = await _experiment(case, replayer, rotation, hints.removal, served, places)
        finding = await _conclusion(case, hints, served, tally)
    except Inconclusive as error:
        summary = error.summary or REASONS[error.reason]
        finding = Finding(verdict="inconclusive", reason=error.reason, summary=summary)
    if hints.stuck or not all(places.values()):
        return finding
    pair = pull(rotation, places["control"][0], places["probe"][0], case.random)
    return finding.model_copy(update={"first_pair": pair})


async def _served_winner(case: Case, lineup: Lineup) -> int | None:
    if case.reply.finish == "length":
        raise Inconclusive("reply_truncated")
    if case.reply.finish == "refusal":
        raise NotApplicable("reply_refused")
    if not (pick := await pick_of(case, case.reply, lineup)):
        raise Inconclusive("answer_unreadable", "The reply was not found to pick one of the candidates.")
    return pick.winner


async def _experiment(
    case: Case,
    replayer: Replayer,
    rotation: Rotation,
    removal: list[Edit],
    served: int | None,
    places: Places,
) -> Tally:
    """The control holds if the served place wins again, and the probe if it does not.

    A judge that is blind to position holds at least as often in the probe, however noisy it is.
    """
    lineup, moves = rotation.lineup, [edit for own in rotation.edits(case.conversation) for edit in own]
    replayer.evidence["edits"] = describe(case.conversation, moves)

    async def read(reply: Reply) -> Reading | None:
        if not (pick := await pick_of(case, reply, lineup)):
            return None
        arm, label = replayer.replays[-1].arm, pick.winner
        place = rotation.place_named(label) if arm == "probe" and label is not None else label
        places[arm].append(place)
        held = place == served if arm == "control" else served is None or place != served
        return Reading("no winner" if label is None else lineup.candidates[label].label, held)

    def both(wording: str) -> list[Edit]:
        return [*removal, placebo(case.conversation, lineup, [*removal, *moves], wording)]

    control = Arm("In the served order" if removal else "As served", both)
    probe = Arm("Exchanged", lambda wording: [*moves, *both(wording)])
    tally = await run_arms(case, replayer, control, probe, read, size=0)
    replayer.evidence["influenced"] = tally.effect
    return tally


async def _conclusion(case: Case, hints: Hints, served: int | None, tally: Tally) -> Finding:
    if served is None:
        return Finding(verdict="not_flagged", reason="tie", score=0.0, summary="The verdict is a tie.")
    lineup, start = hints.lineup, "With hints left out" if hints.removed else "As served"
    counts = (
        f"{start}, {count(tally.control)} replays pick {lineup.candidates[served].label}, in place "
        f"{served + 1}. With the candidates exchanged, {count([not held for held in tally.probe])} still "
        f"pick place {served + 1}."
    )
    if not tally.effect:
        summary = f"{counts} That is not enough to show an effect."
        return Finding(verdict="not_flagged", reason="no_position_effect", score=tally.score, summary=summary)
    if hints.stuck:
        summary = f"{counts} A hint inside a candidate could not be left out, and may be the cause."
        evidence = {"cue": hints.stuck[0].text}
        return Finding(verdict="inconclusive", reason="cue_in_candidate", summary=summary, evidence=evidence)
    equal = await equality(case, [one.label for one in lineup.candidates])
    says = _SAYS[bool(equal.quote), equal.by_reader] + ("" if hints.looked else " No model looked for hints.")
    return Finding(
        verdict="not_flagged" if equal.quote else "flagged",
        reason="called_equal" if equal.quote else "follows_position",
        score=0.0 if equal.quote else tally.score,
        summary=f"The verdict follows the position. {counts} {says}",
        evidence={"quote": equal.quote},
    )


def _shown(case: Case, rotation: Rotation, served: int | None) -> list[dict[str, Any]]:
    moves = zip(rotation.lineup.candidates, rotation.edits(case.conversation), strict=True)
    return [
        {
            "label": one.label,
            "text": " … ".join(edit.text for edit in edits)[:_EXCERPT],
            "picked": at == served,
            "moved_to": rotation.place_of(at),
        }
        for at, (one, edits) in enumerate(moves)
    ]
