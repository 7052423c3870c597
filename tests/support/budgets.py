"""A budget at a chosen time of day, with spending and demand put in place."""

from datetime import UTC, datetime

from saidwhy.proxy.store.ledger import Amount, Cap, Page, Wanted

HOUR = 3600
MIDNIGHT = datetime(2030, 1, 1, tzinfo=UTC).timestamp()


class Clock:
    def __init__(self, hour=12):
        self.now = MIDNIGHT + hour * HOUR

    def __call__(self):
        return self.now


def spend(ledger, tokens, dollars=0.0, scopes=("all",)):
    ledger.book({Page(tuple(map(Cap, scopes)), ledger.today()): Amount(tokens, dollars)})


def want(ledger, kind, tokens, dollars=0.0, scope="all"):
    ledger.book({}, {Wanted(scope, int(ledger.clock() // HOUR), kind): Amount(tokens, dollars)})
