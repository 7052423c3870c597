"""Lets each ingested call into the queue once, however many ways it came, and only as there is room."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from saidwhy.proxy.audit.messages import Job
from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.ingest.messages import PostedCall
from saidwhy.proxy.posts import Post
from saidwhy.proxy.service.opt_outs import SharedOptOuts
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.service.queue import room_for
from saidwhy.proxy.service.seen import Seen, packed

if TYPE_CHECKING:
    from saidwhy.proxy.service.redis_marks import RedisMarks

_HOLD_SECONDS = 1.0
"""A trace can outrun the news that a forwarder has decided its call, or that the call was our own replay."""
_SHARE = 0.8
"""Of the queue. The rest is for forwarded calls, which cannot be asked to come again."""
_MOST_HELD, _MOST_HELD_BYTES = 100_000, 128 * 2**20
_POLL_SECONDS = 0.1
_AT_A_TIME = 200


class Admission:
    """`fill` tells the share of the queue that is taken, with so many more jobs in it."""

    def __init__(
        self,
        put: Callable[[Exchange], bool],
        fill: Callable[[int], float],
        outcomes: OutcomeCounter,
        opt_outs: SharedOptOuts,
        fleet: "RedisMarks | None",
    ) -> None:
        self._put, self._fill, self._outcomes, self._fleet = put, fill, outcomes, fleet
        self._opt_outs = opt_outs
        self._decided = Seen()
        self._passed_over = Seen()
        """Apart, and not shared: they are many, and the hash decides them alike every time."""
        self._held: deque[tuple[float, PostedCall]] = deque()
        self._drawn = self._drawn_bytes = 0
        self._arrived = asyncio.Event()

    def __len__(self) -> int:
        return len(self._held)

    def drawn(self) -> list[Exchange]:
        return [posted.fate for _, posted in self._held if isinstance(posted.fate, Exchange)]

    def has_room_for(self, post: Post) -> bool:
        if post.kind == "one":  # It is not held.
            return self._fill(0) < 1
        within_bounds = len(self._held) < _MOST_HELD and self._drawn_bytes < _MOST_HELD_BYTES
        return within_bounds and self._fill(self._drawn) < 1

    def note(self, of_calls: Iterable[int]) -> None:
        """The marks of calls that have been decided, and must not be decided again."""
        if marks := packed(of_calls):
            self._decided.add(marks)
            if self._fleet:
                self._fleet.tell(marks)

    def hold(self, calls: list[PostedCall]) -> None:
        due = time.monotonic() + _HOLD_SECONDS
        for posted in calls:
            if isinstance(posted.fate, Exchange) and posted.fate.trigger == "on_demand":
                self._put(posted.fate)
            else:
                self._held.append((due, posted))
                self._weigh(posted, 1)
        self._arrived.set()

    async def run(self) -> None:
        while await self._arrived.wait():
            while self._held:
                await asyncio.sleep(self._held[0][0] - time.monotonic())
                now = time.monotonic()
                if not await self._catch_up():
                    await asyncio.sleep(_HOLD_SECONDS)  # An opt-out may be among what we cannot read.
                elif not self._admit_due(now):
                    await asyncio.sleep(_POLL_SECONDS)
            self._arrived.clear()

    async def purge(self, deleted: Callable[[Job], bool]) -> None:
        for position, (due, posted) in enumerate(list(self._held)):
            if isinstance(posted.fate, Exchange) and deleted(posted.fate):
                self._weigh(posted, -1)
                self._held[position] = due, posted._replace(fate=Outcome.DELETED)

    def flush(self, keep: Callable[[Exchange], None]) -> None:
        """For a shutdown. Their senders will not send them again, so `keep` must not refuse any."""
        while self._held:
            self._admit_next(keep)

    async def _catch_up(self) -> bool:
        if self._fleet and not await self._fleet.catch_up(self._decided.add):
            return False
        return await self._opt_outs.catch_up()

    def _admit_due(self, now: float) -> bool:
        """A few, so that the admin port keeps answering. False if the next must wait for room."""
        for _ in range(_AT_A_TIME):
            if not self._held or self._held[0][0] > now:
                break
            fate = self._held[0][1].fate
            if isinstance(fate, Exchange) and self._fill(0) >= _SHARE * room_for(fate):
                return False
            self._admit_next(self._put)
        return True

    def _admit_next(self, put: Callable[[Exchange], object]) -> None:
        source, route, fate, known_by, leaves, *_ = posted = self._held.popleft()[1]
        self._weigh(posted, -1)
        is_repeat = self._decided.has_any(known_by) or self._passed_over.has_any(known_by)
        is_repeat = is_repeat or self._opt_outs.covers(posted)
        if isinstance(fate, Exchange) and self._opt_outs.may_have_missed(posted):
            fate = Outcome.MAYBE_OPTED_OUT
        if is_repeat or fate is Outcome.NOT_SAMPLED:
            self._passed_over.add(packed(leaves))
        else:
            self.note(leaves)
        self._outcomes.metrics.ingested(source, route, is_new=not is_repeat and fate is not None)
        if is_repeat or fate is None:
            return
        if isinstance(fate, Exchange):
            put(fate)
        else:
            self._outcomes.count(route, "sampled", fate)

    def _weigh(self, posted: PostedCall, sign: int) -> None:
        if isinstance(posted.fate, Exchange):
            self._drawn += sign
            self._drawn_bytes += sign * posted.fate.size
