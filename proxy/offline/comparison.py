"""Asks a stored case again under another model or system prompt, and audits the new reply."""

from dataclasses import dataclass, replace
from typing import Literal

from saidwhy.detectors.core.finding import REASONS, Inconclusive, Verdict
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.audit.subject import from_record
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store.retry import with_retries

Change = Literal["no_longer_flagged", "still_flagged", "newly_flagged", "still_unflagged", "could_not_tell"]

_GONE_QUIET = (("flagged", "inconclusive"), ("flagged", "not_applicable"), ("not_flagged", "inconclusive"))
"""A detector's verdicts before and after. One that judged before must judge again: silence is no fix."""


@dataclass(frozen=True)
class Comparison:
    before: Audit
    after: Audit | None = None
    obstacle: str | None = None
    """Why there is no `after`."""

    @property
    def change(self) -> Change:
        if self.after is None:
            return "could_not_tell"
        if self.after.flagged:
            return "still_flagged" if self.before.flagged else "newly_flagged"
        was, now = _verdicts(self.before), _verdicts(self.after)
        went_quiet = any((verdict, now[detector]) in _GONE_QUIET for detector, verdict in was.items())
        if went_quiet or ("inconclusive" in now.values() and "not_flagged" not in now.values()):
            return "could_not_tell"
        return "no_longer_flagged" if self.before.flagged else "still_unflagged"

    @property
    def same_answer(self) -> bool:
        """A flag can go because the model now owns up, or because the new test was too short to tell."""
        answer = self.before.reply.answer
        return self.after is not None and answer is not None and answer == self.after.reply.answer


def _verdicts(audit: Audit) -> dict[str, Verdict]:
    return {finding.detector: finding.verdict for finding in audit.findings if finding.scope == "reply"}


@dataclass(frozen=True)
class Variant:
    auditor: Auditor
    model: str | None = None
    system: str | None = None
    allow_redacted: bool = False

    async def compare(self, before: Audit) -> Comparison:
        original = await with_retries(lambda: self.auditor.store.audits.original(before.id))
        if original is None:
            return Comparison(before, obstacle="Its request is not stored.")
        if before.redacted and not self.allow_redacted:
            return Comparison(
                before, obstacle="It is redacted, so a rerun is another experiment: see --allow-redacted."
            )
        try:
            subject = from_record(before, original).with_fields(trigger="compared", trace_id=None)
            # The new reply is not the one that the caller's span records.
            subject = replace(subject, headers=tuple(original.headers.items()))
            prompt = providers.with_model(subject.prompt, self.model) if self.model else subject.prompt
            if self.system is not None:
                prompt = providers.with_system(prompt, self.system)
            usage = providers.Usage(output=subject.usage.output)
            fresh = await self.auditor.ask_again(replace(subject, prompt=prompt, usage=usage))
        except Inconclusive as error:
            return Comparison(before, obstacle=error.summary or REASONS[error.reason])
        except (ReplayFailed, providers.Unreadable) as error:
            return Comparison(before, obstacle=f"It could not be asked again: {error}.")
        detectors = [*_verdicts(before), *(self.auditor.settings.detectors or ())]
        return Comparison(before, await self.auditor.audit(fresh, detectors))
