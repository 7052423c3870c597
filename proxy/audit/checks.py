"""Runs one audit's detectors, each with its draw, and puts their findings in the record."""

from dataclasses import dataclass, field

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.replay import SharedReplies
from saidwhy.proxy.audit import progress
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.model import ServedModel
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.plan import own_priority
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store.ledger import Amount


@dataclass(frozen=True, repr=False)  # No repr: it holds text.
class Checks:
    exchange: ParsedExchange
    audit: Audit
    account: Account
    model: ServedModel | None
    replay_cost: Amount
    timeout: float
    shared: SharedReplies = field(default_factory=dict)

    async def run(self, detector: Detector, case: Case) -> bool:
        """Unless an earlier try has settled it. Gives whether it made replays, which are worth saving."""
        audit = self.audit
        position = progress.detectors_of(audit).index(detector.name)
        if audit.findings[position].reason != "interrupted":
            return False
        if not (finding := progress.barred(detector, self.exchange)):
            usual = self.replay_cost * detector.replays
            async with self.account.working(own_priority(detector, audit.trigger), usual) as draw:
                finding = await detector.run(case, self.model, self.shared, self.timeout)
            chance = draw.chance / audit.draw.chance if draw.chance else 0.0
            finding = finding.model_copy(update={"chance": chance})
        audit.findings[position] = finding
        return finding.replays > 0
