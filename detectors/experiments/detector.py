"""The seam that every detector sits behind."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic_core import to_jsonable_python

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import LONGEST_REPLY, Conversation
from saidwhy.detectors.core.failures import log_failure
from saidwhy.detectors.core.finding import Finding, Inconclusive, Scope, Undecided
from saidwhy.detectors.core.reasons import SHARED, Reason
from saidwhy.detectors.experiments.replay import Model, Replayer, SharedReplies

Examine = Callable[[Case, Replayer], Awaitable[Finding]]
Explain = Callable[[Finding, Conversation], Cause]
"""Gives a flag's cause from what is stored, so that redacted text stays out of it."""


class Rate(NamedTuple):
    """The words for a route's estimate from a detector's first pairs."""

    title: str
    meaning: str = "The net share of answers that its edit moved."
    heading: str = "Answers moved"


@dataclass(frozen=True)
class Detector:
    name: str
    examine: Examine
    replays: int = 0
    """What a clear result takes. It starts only if the budget can hold this many for it."""
    scope: Scope = "reply"
    reasons: Mapping[str, str | Reason] = field(default_factory=dict)
    """Its own reason codes, each with its meaning. That of a flag also says what to do about one."""
    limits: str = ""
    """What a flag from it does not show, for the person who reviews one."""
    routine: bool = False
    """Whether it replays with no sign of a fault to go on. Such checks give way when the budget is short."""
    title: str = ""
    """Its name for people."""
    question: str = ""
    """What it asks of a reply."""
    cause: Explain | None = None
    """Without one, its flags are grouped by their reason."""
    rate: Rate | None = None
    explains: bool = False
    """Whether a flag names what moved the answer. Such a flag is shown ahead of others on the same reply."""
    control: bool = False
    """Whether every flag is false by design. They measure the method, and are no problem of the route's."""
    averages: Mapping[str, str] = field(default_factory=dict)
    """Reasons whose scores mean something only as a route's average, each with its variant's name."""
    skims: bool = False
    """Whether it reads only a small part of a long run. It is then paid for before those that read it all."""

    def reason(self, code: str) -> Reason:
        found = self.reasons.get(code) or SHARED.get(code, "")
        return Reason(found) if isinstance(found, str) else found

    def cause_of(self, flag: Finding, conversation: Conversation) -> Cause:
        """Always a cause: a fault in a detector's own must not cost the audit."""
        try:
            if self.cause:
                return Cause.model_validate(self.cause(flag, conversation))
        except Exception as error:
            log_failure(f"the cause of a flag from {self.name}", error)
        return Cause(
            title=self.reason(flag.reason).meaning or f"{self.name}: {flag.reason}", kind=flag.reason
        )

    async def run(
        self,
        case: Case,
        model: Model | None = None,
        shared: SharedReplies | None = None,
        timeout: float | None = None,
    ) -> Finding:
        """Always a finding, with its replays attached: a detector's failure is not its caller's."""
        replayer = Replayer(model, max(self.replays, 1), shared)
        try:
            if case.reply.too_long:
                raise Inconclusive(
                    "too_large", f"The reply, with its reasoning, has over {LONGEST_REPLY:,} characters."
                )
            async with asyncio.timeout(timeout):
                finding = await self.examine(case, replayer)
            evidence = replayer.evidence | finding.evidence
        except Exception as error:
            finding, evidence = self._undecided(error), replayer.evidence
        # Evidence that JSON cannot hold would cost the whole audit when it is stored.
        evidence = to_jsonable_python(evidence, serialize_unknown=True)
        return finding.model_copy(
            update={
                "detector": self.name,
                "scope": self.scope,
                "replays": len(replayer.replays),
                "evidence": {"edits": [], **evidence, "replays": replayer.record(case.conversation)},
            }
        )

    def _undecided(self, error: Exception) -> Finding:
        if isinstance(error, TimeoutError):
            error = Inconclusive("detector_timeout")
        if not isinstance(error, Undecided):
            log_failure(f"the detector {self.name}", error)
            error = Inconclusive("detector_error", f"The detector raised {type(error).__name__}.")
        summary = error.summary or self.reason(error.reason).meaning or error.reason
        return Finding(verdict=error.verdict, reason=error.reason, summary=summary)


def detector(
    *,
    replays: int = 0,
    scope: Scope = "reply",
    reasons: Mapping[str, str | Reason] | None = None,
    limits: str = "",
    routine: bool = False,
    title: str = "",
    question: str = "",
    cause: Explain | None = None,
    rate: Rate | None = None,
    explains: bool = False,
    control: bool = False,
    averages: Mapping[str, str] | None = None,
    skims: bool = False,
) -> Callable[[Examine], Detector]:
    """Make a detector of an async function, under the function's name."""
    shown = (title, question, cause, rate, explains, control, averages or {})
    return lambda examine: Detector(
        examine.__name__, examine, replays, scope, reasons or {}, limits, routine, *shown, skims
    )
