"""One process's part of the budget: blocks leased from the ledger, and held for work in hand."""

import asyncio
import contextlib
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.ledger import Amount, Cap, Demand, Ledger, Page
from saidwhy.proxy.store.retry import with_retries


@dataclass(eq=False)
class Hold:
    """Booked in the ledger, and kept for one piece of work. Whoever spends from it lowers `amount`."""

    page: Page
    amount: Amount


class Purse:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._spare: defaultdict[Page, Amount] = defaultdict(Amount)
        self._holds: set[Hold] = set()
        self._leasing = asyncio.Lock()
        self._released = asyncio.Event()

    async def take(self, caps: tuple[Cap, ...], need: Amount) -> Hold | None:
        """None if the caps cannot pay. Most work gives back much of its hold, which is worth waiting for.

        The caller must hold nothing else that it could release, or two callers might wait for each other.
        """
        while True:
            page, released = Page(caps, self._ledger.today()), self._released
            async with self._leasing:
                if hold := await self._hold(page, need):
                    return hold
                await self._give_back()  # The caps may be short by just what lies idle here.
                if hold := await self._hold(page, need):
                    return hold
                spent = await with_retries(self._ledger.spent)
            if not released.is_set():
                at_best = (cap.left(spent[cap.scope]) + self.unspent(cap.scope) for cap in caps)
                if not (self._holds and all(left.covers(need) for left in at_best)):
                    return None
                await released.wait()

    def split(self, hold: Hold, part: Amount) -> Hold | None:
        """None if it holds too little, or was taken yesterday."""
        if hold.page.day != self._ledger.today() or not hold.amount.covers(part):
            return None
        hold.amount -= part
        self._holds.add(piece := Hold(hold.page, part))
        return piece

    def release(self, hold: Hold, into: Hold | None = None) -> None:
        """What is left goes back to the hold that it was split from, if that still stands."""
        self._holds.remove(hold)
        if into and into in self._holds and into.page == hold.page:
            into.amount += hold.amount
        else:
            self._spare[hold.page] += hold.amount
        self._released.set()
        self._released = asyncio.Event()

    def count(self, tally: Cap, amount: Amount) -> None:
        """Add to a count that limits nothing. It is booked with the next refund."""
        self._spare[Page((tally,), self._ledger.today())] -= amount

    def unspent(self, scope: str) -> Amount:
        """What the ledger counts for today, and this process has not spent."""
        today = self._ledger.today()
        parts = [*self._spare.items(), *((hold.page, hold.amount) for hold in self._holds)]
        own = (part for (caps, day), part in parts if day == today and any(c.scope == scope for c in caps))
        return sum(own, Amount())

    async def give_back(self, wanted: Demand | None = None) -> None:
        """Return all that no work holds, and note the demand in the same transaction."""
        async with self._leasing:
            await self._give_back(wanted)

    async def _give_back(self, wanted: Demand | None = None) -> None:
        spare, self._spare = self._spare, defaultdict(Amount)
        refunds = {page: part * -1 for page, part in spare.items() if part != Amount()}
        if refunds or wanted:
            with contextlib.suppress(StoreError):  # Never repeated: a refund made twice would pass the cap.
                await asyncio.to_thread(self._ledger.book, refunds, wanted)

    async def _hold(self, page: Page, need: Amount) -> Hold | None:
        if not self._spare[page].covers(need):
            leased = await with_retries(partial(self._ledger.lease, page, need))
            self._spare[page] += leased or Amount()
        if not self._spare[page].covers(need):  # Also when a provider has billed past the worst case.
            return None
        self._spare[page] -= need
        self._holds.add(hold := Hold(page, need))
        return hold
