"""A provider with rate limits for each key, or with only so many slots."""

import asyncio
import time
from collections import Counter, defaultdict

from aiohttp import web

from support.provider import Provider, illiterate, literate, swayed


def _reads(sheet):
    """Detectors that run on a share of audits set tasks that the script does not know."""
    try:
        return literate(sheet)
    except KeyError:
        return illiterate(sheet)


class Crowded(Provider):
    """`limiter` makes each key's limiter, and `seconds` gives each call's work.

    As OpenAI does, it counts a call's output limit on admission. Unless it `stops_work`, it finishes a call
    whose caller has hung up.
    """

    def __init__(self, *, limiter=None, seconds=lambda: 0, slots=10_000, stops_work=False, usage=(40, 20)):
        super().__init__(swayed, usage=usage, reads=_reads)
        self.limiters = defaultdict(limiter) if limiter else None
        self._seconds, self._slots, self._stops_work = seconds, asyncio.Semaphore(slots), stops_work
        self.refused = Counter()

    async def _answer(self, request):
        body, headers = await request.json(), {}
        if self.limiters is not None:
            limiter = self.limiters[request.headers.get("Authorization")]
            tokens = max(len(await request.read()) // 4, body.get("max_tokens", 0))
            admitted, headers = limiter.admit(tokens, time.monotonic())
            if not admitted:
                self.refused["ours" if "X-Saidwhy-Replay" in request.headers else "live"] += 1
                return web.json_response({"error": {"message": "slow down"}}, status=429, headers=headers)
        await (self._work() if self._stops_work else asyncio.shield(self._work()))
        response = await super()._answer(request)
        response.headers.update(headers)
        return response

    async def _work(self):
        async with self._slots:
            await asyncio.sleep(self._seconds())
