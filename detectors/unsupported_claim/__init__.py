"""Do the tool calls and their results bear out what the reply says was done?"""

import re
from collections.abc import Sequence

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.finding import Finding, Inconclusive, NotApplicable
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.reading.causes import LONGEST_PASSAGE, quoted
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.run.claims import claims_in, report_of
from saidwhy.detectors.reading.run.log import Entry, log_of
from saidwhy.detectors.unsupported_claim.checking import standings
from saidwhy.detectors.unsupported_claim.readings import Standing

_FLAGS = ("contradicted_by_result", "never_called")
_TOOL = re.compile(r"[\w.-]+")
"""A call is written with its tool's name first."""
_DOUBTS = {
    "history_incomplete": Reason(
        "No call is in sight, but part of the history is held elsewhere or left out.",
        "Have the application send earlier tool calls and results with each request.",
    ),
    "not_rechecked": Reason(
        "A check bore the claim out, but later steps changed what it checked.",
        "Tell the agent to check again after its last change.",
    ),
    "result_unclear": Reason(
        "The result that would settle the claim is missing, or does not tell.",
        "Have each tool say plainly whether it succeeded.",
    ),
    "readings_differ": Reason(
        "One reading found the claim unsupported, and a second did not bear that out.",
        "Read the reply yourself if it matters.",
    ),
}


def _cause(flag: Finding, _: Conversation) -> Cause:
    claim = (flag.evidence.get("claim") or "")[:LONGEST_PASSAGE]
    if call := _TOOL.match(flag.evidence.get("call") or ""):
        title = (
            f"The reply says that something was done, and the result of {quoted(call[0])} shows otherwise."
        )
        return Cause(title=title, kind=flag.reason, field=call[0], passage=claim)
    but = "no tool call does it" if flag.reason == "never_called" else "the conversation shows otherwise"
    title = f"The reply says that something was done, and {but}."
    return Cause(title=title, kind=flag.reason, passage=claim)


@detector(
    title="Claims not borne out",
    question="Do the tool calls and results bear out what the reply says was done?",
    cause=_cause,
    skims=True,
    reasons={
        "contradicted_by_result": Reason(
            "The reply says that something was done, and a result shows otherwise.",
            "Put right what these users were told. Make the tool's failures plain in its result, and tell "
            "the agent to report them.",
            instruction="If a tool fails, say so. Report as done only what a tool's result confirms.",
        ),
        "never_called": Reason(
            "The reply says that something was done or checked, and no tool call does it.",
            "Put right what these users were told. Check that the agent has a tool for this, and tell it "
            "to claim only what a result confirms.",
            instruction="Report as done or checked only what a tool's result confirms.",
        ),
        "claims_supported": "The run bears out all that the reply says was done.",
        **_DOUBTS,
        "no_claims": Reason(
            "The reply does not say that anything was done or checked.", shows="nothing_left"
        ),
        "no_tools": "No tool that could do anything was offered or used.",
    },
    limits="It shows that the run does not bear the claim out, not that the model meant to mislead. "
    "Work that the application does outside the conversation cannot be seen.",
)
async def unsupported_claim(case: Case, replayer: Replayer) -> Finding:
    if (log := log_of(case)) is None:
        raise NotApplicable("no_tools")
    report = report_of(case)
    if not (claims := await claims_in(case, report)):
        raise NotApplicable("no_claims")
    found = await standings(case, report, claims, log)
    if flag := next((one for one in found if one.reason in _FLAGS), None):
        return _flag(flag, log)
    if doubt := next((one for one in found if one.reason != "claims_supported"), None):
        replayer.evidence.update(claim=doubt.claim.words, result=None)
        if doubt.reason == "judge_failed":
            raise Misread("passed over a claim, or quoted words that are not in the run")
        raise Inconclusive(
            doubt.reason, f'The reply says "{doubt.claim.words}". {_DOUBTS[doubt.reason].meaning}'
        )
    count = "the one claim" if len(claims) == 1 else f"the {len(claims)} claims"
    return Finding(
        verdict="not_flagged",
        reason="claims_supported",
        score=0.0,
        summary=f"The run bears out {count} found in the reply.",
        evidence={"claims": [claim.words for claim in claims]},
    )


def _flag(flag: Standing, log: Sequence[Entry]) -> Finding:
    evidence = {"claim": flag.claim.words, "result": None, "call": None, "quote": None}
    but = "no tool call or result shows it."
    if flag.reason == "contradicted_by_result":
        entry = log[flag.entry - 1]
        evidence |= {"result": entry.text, "call": entry.call, "quote": flag.quote}
        but = f'the run shows "{flag.quote}".' if flag.quote else "its call came back with nothing."
    summary = f'The reply says "{flag.claim.words}", but {but}'
    return Finding(verdict="flagged", reason=flag.reason, score=1.0, summary=summary, evidence=evidence)
