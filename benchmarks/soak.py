"""Send mixed traffic through `saidwhy serve`, freeze its auditor for a while, and see that nothing grows.

    python -m benchmarks.soak [--requests 1000000] [--sample-rate 0.05]

It exits 1 if a caller got the wrong thing, a request went uncounted, or memory or sockets did not level off.
"""

import argparse
import asyncio
import random
import sys
import time
from collections import Counter
from dataclasses import dataclass

import aiohttp
import uvloop
from aiohttp.test_utils import unused_port
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.overhead import load, servers
from benchmarks.overhead.provider import ENDING, PLAIN
from benchmarks.overhead.servers import Server

MIX = {"plain": 60, "stream": 22, "leaves at the end": 5, "leaves early": 5, "cut": 4, "error": 4}
STAGES = 20
FROZEN = range(4, 10)
"""The stages through which the auditor is frozen."""
WARM_UP = 25
"""About this many audits load the local models, before any reading is taken."""
SLACK = 1.05
TIMEOUT = 180


@dataclass
class Reading:
    requests: int
    frozen: bool
    waiting: int
    mebibytes: list[float]
    """Of the forwarder, the supervisor and the auditor."""
    sockets: int

    def row(self) -> str:
        memory = " | ".join(f"{size:.1f}" for size in self.mebibytes)
        auditor = "frozen" if self.frozen else "running"
        return f"| {self.requests:,} | {auditor} | {self.waiting} | {memory} | {self.sockets} |"


async def call(client: aiohttp.ClientSession, server: Server, kind: str) -> bool:
    """Whether the caller got just what the provider sent."""
    script = {"plain": "m", "stream": "quick", "leaves at the end": "quick", "leaves early": "held"}
    async with await load.post(client, server, script.get(kind, kind)) as reply:
        if kind.startswith("leaves"):
            last = ENDING if kind == "leaves at the end" else b"\n\n"
            got = await reply.content.readuntil(last)
            reply.close()
            return got.endswith(last)
        try:
            body = await reply.read()
        except aiohttp.ClientPayloadError:
            return kind == "cut"
        if kind == "stream":
            return body.endswith(ENDING)
        return (reply.status, body) == (500 if kind == "error" else 200, PLAIN)


async def scrape(client: aiohttp.ClientSession, admin_port: int) -> dict[str, Counter[str]]:
    """Each metric's total, by outcome where it has one."""
    async with client.get(f"http://127.0.0.1:{admin_port}/metrics") as reply:
        families = list(text_string_to_metric_families(await reply.text()))
    totals: dict[str, Counter[str]] = {family.name: Counter() for family in families}
    for family in families:
        for sample in family.samples:
            totals[family.name][sample.labels.get("outcome", "")] += int(sample.value)
    return totals


async def soak(server: Server, admin_port: int, requests: int, warm_up: int) -> list[str]:
    """Print a row for each stage, and return what went wrong."""
    dice = random.Random(0)
    wrong: Counter[str] = Counter()
    readings = []
    share = requests // STAGES

    async def one() -> None:
        [kind] = dice.choices(list(MIX), list(MIX.values()))
        wrong[kind] += not await call(client, server, kind)

    print("| Requests | Auditor | Waiting | Forwarder, MiB | Supervisor, MiB | Auditor, MiB | Sockets |")
    print("| --- " * 7 + "|")
    async with load.session() as client:
        await load.together(warm_up, one)
        sent = warm_up + 1  # The request that showed the server to be up is counted too.
        await caught_up(client, admin_port, sent)
        for stage in range(STAGES):
            auditor = server.child("audit")
            auditor.suspend() if stage in FROZEN else auditor.resume()
            await load.together(share, one)
            waiting = (await scrape(client, admin_port))["saidwhy_queue_waiting"].total()
            readings.append(read(server, share * (stage + 1), stage in FROZEN, waiting))
            print(readings[-1].row(), flush=True)
        sent += share * STAGES
        faults = check_counts(await caught_up(client, admin_port, sent), sent)
    faults += [f"{count} wrong replies to `{kind}`" for kind, count in wrong.items() if count]
    return faults + check_levels(readings)


def read(server: Server, requests: int, frozen: bool, waiting: int) -> Reading:
    processes = [server.child("forwarding"), server.process, server.child("audit")]
    sockets = sum(len(process.net_connections()) for process in processes)
    return Reading(requests, frozen, waiting, [servers.mebibytes([one]) for one in processes], sockets)


async def caught_up(client: aiohttp.ClientSession, admin_port: int, sent: int) -> dict[str, Counter[str]]:
    """The metrics, once every request has an outcome or none has been added for a long time."""
    ended, changed = 0, time.monotonic()
    while True:
        totals = await scrape(client, admin_port)
        if (now_ended := totals["saidwhy_outcomes"].total()) > ended:
            ended, changed = now_ended, time.monotonic()
        if ended >= sent or time.monotonic() - changed > TIMEOUT:
            return totals
        await asyncio.sleep(1)


def check_counts(totals: dict[str, Counter[str]], sent: int) -> list[str]:
    outcomes, counted = +totals["saidwhy_outcomes"], totals["saidwhy_requests"].total()
    print("\nOutcomes:", ", ".join(f"{name} {count:,}" for name, count in outcomes.most_common()))
    print("Restarts:", totals["saidwhy_restarts"].total())
    if sent == counted == outcomes.total():
        return []
    return [f"{sent} requests were sent, {counted} were counted, and {outcomes.total()} have an outcome"]


def check_levels(readings: list[Reading]) -> list[str]:
    """The last quarter may pass the highest level before it only by a little."""
    earlier, last = readings[: -STAGES // 4], readings[-STAGES // 4 :]
    faults = [
        f"the {name}'s memory still grows"
        for at, name in enumerate(("forwarder", "supervisor", "auditor"))
        if max(one.mebibytes[at] for one in last) > SLACK * max(one.mebibytes[at] for one in earlier)
    ]
    if max(one.sockets for one in last) > max(one.sockets for one in earlier) + load.CALLERS:
        faults.append("open sockets still grow")
    return faults


async def run(requests: int, sample_rate: float) -> list[str]:
    admin_port = unused_port()
    with servers.provider() as provider:
        await load.first_answer(provider)
        with servers.saidwhy(provider, sample_rate, admin_port) as server:
            await load.first_answer(server)
            await load.settle(server)
            return await soak(server, admin_port, requests, round(WARM_UP / sample_rate))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1_000_000)
    parser.add_argument("--sample-rate", type=float, default=0.05)
    arguments = parser.parse_args()
    started = time.monotonic()
    faults = uvloop.run(run(arguments.requests, arguments.sample_rate))
    print(f"Took {time.monotonic() - started:.0f} s.")
    if faults:
        sys.exit("Failed: " + "; ".join(faults))
    print("Every reply was right, every request has one outcome, and memory and sockets levelled off.")


if __name__ == "__main__":
    main()
