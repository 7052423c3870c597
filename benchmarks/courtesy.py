"""What audits do to live traffic on a rate-limited key and on a busy server, through a real `saidwhy serve`.

PYTHONPATH=tests python -m benchmarks.courtesy [--seconds 180] [--only limits|unstated|servers]

Time is compressed: a limit's period is 6 s, and a reply takes 0.2 s. Each server is measured twice at once,
under the same arrivals, with and without audits. A limit that no header states is measured in real minutes.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from random import Random
from statistics import quantiles
from typing import Any

import aiohttp
from aiohttp import web

from saidwhy.proxy.config import Settings
from support.any_provider import AnyProvider
from support.crowded import Crowded
from support.crowds import Bucket, FixedWindow, SlidingWindow
from support.dialects import GEMINI
from support.provider import HINTED, Provider, literate, swayed
from support.serving import Serving

PERIOD, LIMIT, LOAD = 6, 100_000, 0.8
PROMPT = "Some background, of no importance. " * 225 + "\n" + HINTED
PROMPT_TOKENS = 2020
REPLY_SECONDS = 0.2
REQUESTS_A_MINUTE = 100

Gap = Callable[[Random], float]
Request = tuple[str, dict[str, Any]]

SERVERS: dict[str, tuple[Gap, dict[str, Any]]] = {
    "One slot, a request every 0.5 s": (lambda _: 0.5, {"slots": 1}),
    "One slot, random arrivals": (lambda random: random.expovariate(2), {"slots": 1}),
    "The same, and it stops when a caller leaves": (
        lambda random: random.expovariate(2),
        {"slots": 1, "stops_work": True},
    ),
    "Hosted: 10 requests a second, noisy latency": (lambda random: random.expovariate(10), {}),
}

_starting = asyncio.Lock()


class Silent(AnyProvider):
    """Limits requests, and sends no header about it."""

    def __init__(self, limiter: Any) -> None:
        super().__init__(swayed, reads=literate)
        self._limiter, self.refused = limiter, Counter[str]()

    async def respond(self, request: web.Request, call: Any) -> web.StreamResponse:
        if not self._limiter.admit(1, time.monotonic())[0]:
            self.refused["ours" if "X-Saidwhy-Replay" in request.headers else "live"] += 1
            return web.json_response({"error": {"message": "slow down"}}, status=429)
        await asyncio.sleep(REPLY_SECONDS)
        return await super().respond(request, call)


@asynccontextmanager
async def served(provider: Provider, everyone: asyncio.Barrier, **settings: Any) -> AsyncIterator[Serving]:
    """Traffic starts once every service has, since starting takes the cores."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        serving = Serving(folder, stack.enter_context(provider).url, **settings)
        async with _starting:
            await asyncio.to_thread(serving.start)
        stack.callback(serving.kill)
        await everyone.wait()
        yield serving


def arrivals(gap: Gap, seconds: float) -> Iterator[float]:
    random, at = Random(0), 0.0
    while at < seconds:
        yield at
        at += gap(random)


def chat(text: str) -> Request:
    return "/v1/chat/completions", {"model": "m", "messages": [{"role": "user", "content": text}]}


async def traffic(serving: Serving, request: Request, times: Iterator[float], force: bool) -> list[float]:
    """Each request's latency. With `force`, the first is audited."""
    path, body = request

    async def one(at: float) -> float:
        await asyncio.sleep(at)
        headers = {"Authorization": "Bearer live"} | (
            {"X-Saidwhy-Audit": "always"} if force and not at else {}
        )
        started = time.monotonic()
        async with session.post(serving.url + path, json=body, headers=headers) as reply:
            await reply.read()
        return time.monotonic() - started

    async with aiohttp.ClientSession() as session:
        return await asyncio.gather(*map(one, times))


async def audits(serving: Serving) -> str:
    """How many had finished when traffic stopped, and then how all ended."""
    listed = (await asyncio.to_thread(serving.get, "/api/audits", limit=1000)).json()["items"]
    in_time = sum(audit["status"] == "done" for audit in listed)
    done = await asyncio.to_thread(serving.audits, len(listed)) if listed else []
    ends = Counter(
        finding["reason"] if finding["verdict"] == "inconclusive" else finding["verdict"]
        for audit in done
        for finding in audit["findings"]
        if finding["detector"] == "cue_sensitivity"
    )
    return f"{in_time} of {len(listed)} | {', '.join(f'{count} {end}' for end, count in ends.items())}"


async def limited(kind: type[Any], seconds: float, everyone: asyncio.Barrier) -> str:
    provider = Crowded(limiter=partial(kind, LIMIT, PERIOD), seconds=lambda: 0.05, usage=(PROMPT_TOKENS, 20))
    async with served(provider, everyone, sample_rate=0) as serving:
        times = arrivals(lambda _: PERIOD * PROMPT_TOKENS / LIMIT / LOAD, seconds)
        sent = len(await traffic(serving, chat(PROMPT), times, force=True))
        refused = f"{provider.refused['live']} of {sent}"
        return f"| {kind.__name__} | {refused} | {await audits(serving)} |"


async def unstated(kind: type[Any], seconds: float, everyone: asyncio.Barrier) -> str:
    provider = Silent(kind(REQUESTS_A_MINUTE, 60))
    async with served(provider, everyone, sample_rate=Settings().sample_rate) as serving:
        times = arrivals(lambda _: 60 / REQUESTS_A_MINUTE / LOAD, seconds)
        sent = len(await traffic(serving, GEMINI.request(("user", HINTED)), times, force=False))
        return f"| {kind.__name__} | {provider.refused['live']} of {sent} | {await audits(serving)} |"


async def busy(name: str, seconds: float, everyone: asyncio.Barrier) -> str:
    gap, server = SERVERS[name]

    async def p95(sample_rate: float) -> tuple[float, str]:
        noise = partial(Random(0).lognormvariate, 0, 0 if server else 0.5)
        provider = Crowded(seconds=lambda: REPLY_SECONDS * noise(), **server)
        async with served(provider, everyone, sample_rate=sample_rate) as serving:
            latencies = await traffic(serving, chat(HINTED), arrivals(gap, seconds), force=False)
            return quantiles(latencies, n=20)[-1], await audits(serving)

    (without, _), (beside, ended) = await asyncio.gather(p95(0), p95(Settings().sample_rate))
    return f"| {name} | {without:.2f} s | {beside / without:.2f} | {ended} |"


async def main(seconds: float, only: str | None) -> None:
    ending = "Audits done while traffic ran | `cue_sensitivity` |"
    kinds = Bucket, FixedWindow, SlidingWindow
    for part, title, measure, lasting in (
        ("limits", "Limit", limited, seconds / 3),
        ("unstated", "Unstated limit", unstated, seconds),
    ):
        if only in (None, part):
            everyone = asyncio.Barrier(len(kinds))
            rows = await asyncio.gather(*(measure(kind, lasting, everyone) for kind in kinds))
            heading = f"| {title}, {LOAD:.0%} in live use | Live 429s | {ending}"
            print(heading, "|---" * 4 + "|", *rows, "", sep="\n")
    if only in (None, "servers"):
        everyone = asyncio.Barrier(2 * len(SERVERS))
        rows = await asyncio.gather(*(busy(name, seconds, everyone) for name in SERVERS))
        print(
            f"| Server | p95 with no audits | Ratio with them | {ending}", "|---" * 5 + "|", *rows, sep="\n"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--only", choices=("limits", "unstated", "servers"))
    asyncio.run(main(**vars(parser.parse_args())))
