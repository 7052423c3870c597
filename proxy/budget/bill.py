"""What one call costs."""

from dataclasses import dataclass

from saidwhy.proxy.budget.prices import Tariff
from saidwhy.proxy.providers import Usage
from saidwhy.proxy.store.ledger import Amount


def amount_of(usage: Usage, tariff: Tariff | None) -> Amount:
    return Amount(usage.tokens, tariff.dollars(usage) if tariff else 0.0)


@dataclass
class Bill:
    """The worst case, until the provider's counts are known."""

    worst: Usage
    tariff: Tariff | None
    counted: Usage | None = None
    reply_id: str | None = None

    def count(self, usage: Usage, reply_id: str | None = None) -> None:
        """What the provider leaves out, or calls free, stays at the worst case."""
        self.counted = usage.filled(self.worst) if usage.tokens else None
        self.reply_id = reply_id

    def waive(self) -> None:
        """The provider refused the call outright, or never saw it."""
        self.counted = Usage()

    @property
    def usage(self) -> Usage:
        return self.counted or self.worst

    @property
    def amount(self) -> Amount:
        if self.counted:
            return amount_of(self.counted, self.tariff)
        return Amount(self.worst.tokens, self.tariff.most(self.worst) if self.tariff else 0.0)
