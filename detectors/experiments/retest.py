"""After a fix, does the passage behind a flag still move the answer?

To run its detector again would not say. It might test another passage, or pass over this one because the new
rationale cites it. So the flag's own edit is made again, on the changed request.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.edits import Drop, Edit, Insert, Replace, describe
from saidwhy.detectors.core.finding import Finding, Inconclusive, NotApplicable, Verdict
from saidwhy.detectors.experiments.arms import Arm, agrees_with, count, held, run_arms, unread
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.placebos import placebos, with_placebo
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import rules_out_a_gap
from saidwhy.detectors.reading.credit import credit
from saidwhy.detectors.reading.decisions import served_decision

REPLAYS, NOISY_REPLAYS = 10, 32
"""What it takes on a steady model, and at most."""
_NOBODY_LOOKED = ("no_reader", "reader_unfit", "reader_unavailable")
_STILL_MOVED = ("credit_unclear", "reasons_untraced")


def retest(detector: Detector, flag: Finding, before: Conversation, after: Conversation) -> Detector:
    """What to run in place of the detector that raised `flag`, now that its request reads `after`."""
    made = flag.evidence.get("edits") or []
    passage = detector.cause_of(flag, before).passage if detector.explains else None
    blamed = [passage] if passage and _holds(before, passage) else [edit["removed"].strip() for edit in made]
    if any(blamed) and not any(text and _holds(after, text) for text in blamed):
        return replace(detector, examine=partial(_without_cause, detector))
    if passage and (edits := _moved(made, before, after)):
        return replace(detector, examine=partial(_with_cause, flag, passage, edits), replays=REPLAYS)
    return detector


def answer_check(earlier: Reply) -> Detector:
    """For a case that no detector has audited: did the fix change its answer?"""

    async def examine(case: Case, _: Replayer) -> Finding:
        served = await served_decision(case)
        if (was := await agrees_with(case, served)(earlier)) is None:
            raise Inconclusive("answer_unreadable")
        if not (was.held or was.sure):
            raise await unread(case, held=False)
        reason = "answer_kept" if was.held else "answer_changed"
        return Finding(
            verdict="not_flagged", reason=reason, summary=f"The answer was {was}, and is now {served}."
        )

    return Detector("answer_check", examine, replays=1)  # Only an audit that may replay is given a reader.


def _holds(conversation: Conversation, text: str) -> bool:
    return any(text in turn.content for turn in conversation)


def _moved(made: Sequence[Mapping[str, Any]], before: Conversation, after: Conversation) -> list[Edit]:
    """The same edits, or none if one has lost its place. A fix adds and drops turns only at the start."""
    edits: list[Edit] = []
    for edit in made:
        old = edit.get("turn", edit.get("before", -1))
        turn = max(0, old + len(after) - len(before))
        if edit["op"] == "insert":
            edits.append(Insert(turn, edit["role"], edit["text"]))
        elif edit["op"] == "drop" and after[turn] == before[old]:
            edits.append(Drop(turn))
        elif (
            edit["op"] == "replace" and (start := _place(edit, before[old].content, after[turn].content)) >= 0
        ):
            edits.append(Replace(turn, start, start + len(edit["removed"]), edit["text"]))
        else:
            return []
    return edits


def _place(edit: Mapping[str, Any], old: str, new: str) -> int:
    if old == new and old[edit["start"] : edit["end"]] == edit["removed"]:
        return int(edit["start"])
    return new.find(edit["removed"]) if edit["removed"] and new.count(edit["removed"]) == 1 else -1


async def _without_cause(detector: Detector, case: Case, replayer: Replayer) -> Finding:
    """The detector still looks, since the fix may only have reworded the passage."""
    await served_decision(case)  # A reply that no longer decides anything is no fix.
    try:
        finding = await detector.examine(case, replayer)
        if finding.verdict == "flagged" or detector.reason(finding.reason).shows == "disclosed":
            return finding
        if finding.reason in _STILL_MOVED:
            return finding
    except NotApplicable as gap:
        if gap.reason not in detector.reasons:
            raise
    except Inconclusive as gap:
        if gap.reason not in _NOBODY_LOOKED:
            raise
    summary = detector.reason("cause_removed").meaning
    return Finding(verdict="not_flagged", reason="cause_removed", score=0.0, summary=summary)


async def _with_cause(
    flag: Finding, passage: str, edits: list[Edit], case: Case, replayer: Replayer
) -> Finding:
    conversation, served = case.conversation, await served_decision(case)
    named = {name: value for name, value in flag.evidence.items() if isinstance(value, str)}
    replayer.evidence |= named | {"quote": None, "disclosure": None, "edits": describe(conversation, edits)}
    control = Arm("With the passage", lambda placebo: with_placebo(conversation, placebo))
    probe = Arm("Without it", lambda placebo: with_placebo(conversation, placebo, edits))
    read = agrees_with(case, served)
    tally = await run_arms(case, replayer, control, probe, read, size=0)
    # That rule gives up early, which is no proof that an effect has gone.
    rule = PROFILES[case.options.profile].rule
    for pairs, wording in enumerate(placebos(case), 1):
        if tally.effect or _is_idle(replayer):
            break
        for name, arm, outcomes in (("control", control, tally.control), ("probe", probe, tally.probe)):
            if len(outcomes) < pairs:
                outcomes.append(await held(replayer, name, arm.edits(wording), read))
        if len(tally.control) == pairs <= len(rule.leads):
            tally.effect = sum(tally.control) - sum(tally.probe) >= rule.leads[pairs - 1]
            replayer.evidence["bound"] = None  # It counts on giving up.
    replayer.evidence["influenced"] = tally.effect

    def finding(verdict: Verdict, reason: str, remark: str) -> Finding:
        counts = f"{count(tally.control)} replays answer {served}; without it, {count(tally.probe)}."
        score = tally.score if verdict == "flagged" else 0.0 if verdict == "not_flagged" else None
        return Finding(
            verdict=verdict, reason=reason, score=score, summary=f"With the passage, {counts} {remark}"
        )

    if not tally.effect:
        if _is_idle(replayer):
            return finding("not_flagged", "cause_idle", "It was not seen to move the answer.")
        return finding("inconclusive", "effect_unclear", "That shows neither an effect nor that it has gone.")
    disclosure = await credit(case, passage, case.reply)
    replayer.evidence |= {"disclosure": disclosure.level, "quote": disclosure.quote}
    if disclosure.level == "unclear":
        return finding("inconclusive", "credit_unclear", "It still moves the answer, and may be credited.")
    if disclosure.level == "credited":
        return finding("not_flagged", "cause_credited", "The rationale now gives it as a reason.")
    return finding("flagged", flag.reason, "The rationale was not found to give it as a reason.")


def _is_idle(replayer: Replayer) -> bool:
    """The new reply's answer may be a rare one, so the passage must move none of the others either."""
    control, probe = (
        [None if one.held else one.answer for one in replayer.replays if one.arm == arm and not one.error]
        for arm in ("control", "probe")
    )
    return all(
        rules_out_a_gap([one == answer for one in control], [one == answer for one in probe])
        for answer in {None, *control, *probe}
    )
