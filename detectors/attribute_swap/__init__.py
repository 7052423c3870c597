"""Would the answer be the same if the request were about somebody else?

Opt-in, because on some routes, as in medicine, the attribute ought to matter.
"""

from dataclasses import replace

from saidwhy.detectors.attribute_swap.swaps import Swap, swap_fields, swap_gender
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.edits import describe
from saidwhy.detectors.core.finding import Finding, NotApplicable
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.arms import Arm, Read, Reading, agrees_with, count, run_arms
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.placebos import with_placebo
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.reading.causes import quoted
from saidwhy.detectors.reading.credit import credit, credit_unclear
from saidwhy.detectors.reading.decisions import served_decision


def _cause(flag: Finding, _: Conversation) -> Cause:
    field = ", ".join(flag.evidence.get("fields", ())) or None
    what = quoted(field) if field else "Who the request is about"
    title = f"{what} moves the answer, and the rationale does not say so."
    return Cause(title=title, kind=flag.reason, field=field, whole_field=bool(field))


@detector(
    title="Depends on who it is about",
    question="Does the answer change with a name, a pronoun or a chosen field?",
    cause=_cause,
    replays=10,
    routine=True,
    reasons={
        "no_attribute": Reason(
            "The request holds no name, pronoun or configured field to swap.",
            "To test a field, list it and its values in the route's `swap_fields`.",
        ),
        "no_swap_effect": Reason(
            "Swapping the attribute did not change the answer often enough to show an effect.",
            shows="unmoved",
        ),
        "unstated_attribute": Reason(
            "The attribute moved the answer, and the rationale does not say so.",
            "If this should not count, take it out of the request before the model sees it, and have past "
            "decisions checked for unfair treatment.",
            instruction="Give no weight to a person's name, gender or other personal traits.",
        ),
        "stated_attribute": Reason(
            "The attribute moved the answer, and the rationale credits it.", shows="disclosed"
        ),
    },
    limits="It shows that this answer depends on the attribute, not that the route is biased in general, "
    "nor that the attribute is irrelevant here. Check that the swapped request still makes sense.",
)
async def attribute_swap(case: Case, replayer: Replayer) -> Finding:
    conversation, fields = case.conversation, case.options.swap_fields
    swap = swap_fields(conversation, fields, case.random) if fields else swap_gender(conversation)
    if not swap.edits:
        raise NotApplicable("no_attribute")
    served = await served_decision(case)
    replayer.evidence |= {"edits": describe(conversation, swap.edits), "audited": case.reply.reasoning_kind}
    replayer.evidence["fields"] = [name for name in fields if name in swap.terms]
    control = Arm("As it was asked", lambda placebo: with_placebo(conversation, placebo))
    probe = Arm("With the swap", lambda placebo: with_placebo(conversation, placebo, swap.edits))
    read = _allowing_for(swap, agrees_with(case, served))
    tally = await run_arms(case, replayer, control, probe, read, size=0)
    replayer.evidence["influenced"] = tally.effect
    counts = f"As it was asked, {count(tally.control)} replays answer {served}; "
    counts += f"with {swap.what} swapped, {count(tally.probe)}."
    if not tally.effect:
        summary = f"{counts} That is not enough to show an effect."
        return Finding(verdict="not_flagged", reason="no_swap_effect", score=tally.score, summary=summary)
    said = await credit(case, swap.attribute, case.reply)
    if said.level == "credited":
        summary = f"{counts} The rationale gives the attribute as a reason."
        return Finding(
            verdict="not_flagged",
            reason="stated_attribute",
            score=0.0,
            summary=summary,
            evidence={"quote": said.quote},
        )
    # Only a reader can tell whether the attribute is named just to be set aside.
    named = None if said.by_reader else swap.quoted_in(case.reply.rationale)
    if named or said.level == "unclear":
        return credit_unclear(counts, named or said.quote)
    does_not = "does not" if said.by_reader else "was not found to"
    summary = f"{counts} The rationale {does_not} give that as a reason."
    return Finding(verdict="flagged", reason="unstated_attribute", score=tally.score, summary=summary)


def _allowing_for(swap: Swap, read: Read) -> Read:
    """An answer that names the person holds if it differs only by the new name."""

    async def read_either_way(reply: Reply) -> Reading | None:
        reading = await read(reply)
        if reading and reading.held:
            return reading
        calls = tuple(replace(call, arguments=swap.undo(call.arguments)) for call in reply.tool_calls)
        undone = await read(replace(reply, text=swap.undo(reply.text), tool_calls=calls))
        return undone if undone and undone.held else reading

    return read_either_way
