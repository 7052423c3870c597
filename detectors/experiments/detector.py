"""The seam that every detector sits behind."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from pydantic_core import to_jsonable_python

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.failures import log_failure
from saidwhy.detectors.core.finding import REASONS, Finding, Inconclusive, Scope, Undecided
from saidwhy.detectors.experiments.replay import Model, Replayer, Shared

Examine = Callable[[Case, Replayer], Awaitable[Finding]]


@dataclass(frozen=True)
class Detector:
    name: str
    examine: Examine
    replays: int = 0
    """What a clear result takes. It starts only if the budget can hold this many for it."""
    scope: Scope = "reply"
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Its own reason codes, each with its meaning."""
    limits: str = ""
    """What a flag from it does not show, for the person who reviews one."""
    routine: bool = False
    """Whether it replays with no sign of a fault to go on. Such checks give way when the budget is short."""

    async def run(
        self,
        case: Case,
        model: Model | None = None,
        shared: Shared | None = None,
        timeout: float | None = None,
    ) -> Finding:
        """Always a finding, with its replays attached: a detector's failure is not its caller's."""
        replayer = Replayer(model, max(self.replays, 1), shared)
        try:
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
                "replays": len(replayer.trials),
                "evidence": {"edits": [], **evidence, "replays": replayer.record(case.conversation)},
            }
        )

    def _undecided(self, error: Exception) -> Finding:
        if isinstance(error, TimeoutError):
            error = Inconclusive("detector_timeout")
        if not isinstance(error, Undecided):
            log_failure(f"the detector {self.name}", error)
            error = Inconclusive("detector_error", f"The detector raised {type(error).__name__}.")
        summary = error.summary or {**REASONS, **self.reasons}.get(error.reason, error.reason)
        return Finding(verdict=error.verdict, reason=error.reason, summary=summary)


def detector(
    *,
    replays: int = 0,
    scope: Scope = "reply",
    reasons: Mapping[str, str] | None = None,
    limits: str = "",
    routine: bool = False,
) -> Callable[[Examine], Detector]:
    """Make a detector of an async function, under the function's name."""
    return lambda examine: Detector(examine.__name__, examine, replays, scope, reasons or {}, limits, routine)
