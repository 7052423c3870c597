"""Measure saidwhy beside a bare aiohttp relay, nginx and the LiteLLM proxy, in turns, and print the tables.

python -m benchmarks.overhead [--rounds 5] [--litellm VENV]
"""

import argparse
import asyncio
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import uvloop

from benchmarks.overhead import load, servers
from benchmarks.overhead.provider import EVENTS
from benchmarks.overhead.report import BARE, FORWARDER, LITELLM, NGINX, OURS, SAMPLING, Figures, report
from benchmarks.overhead.servers import Server, Starting, cpu_seconds, mebibytes

REQUESTS = 5000
STREAMS = 2 * load.CALLERS
OPEN_STREAMS = 2000
LAUNCHES = 3


async def cpu_turn(figures: Figures, name: str, server: Server, measure: str) -> None:
    """Microseconds of CPU, in all of a server's processes, for each request or each event."""
    slow = name == LITELLM
    if measure == "request":
        script, count, units = "m", REQUESTS // 20 if slow else REQUESTS, 1
    else:
        script, count, units = "paced", load.CALLERS if slow else STREAMS, EVENTS
    counted = {name: server.family()}
    if name == SAMPLING:
        counted[FORWARDER] = [server.child("forwarding")]
    before = {label: cpu_seconds(processes) for label, processes in counted.items()}
    await load.complete(server, script, count)
    await load.settle(server)
    for label, processes in counted.items():
        figures[measure, label].append((cpu_seconds(processes) - before[label]) * 1e6 / (count * units))


def note_memory(figures: Figures, name: str, server: Server, measure: str) -> None:
    figures[measure, name].append(mebibytes(server.family()))
    if name == SAMPLING:
        figures[measure, FORWARDER].append(mebibytes([server.child("forwarding")]))


async def launch(figures: Figures, name: str, start: Callable[[], Starting], stack: ExitStack) -> Server:
    """Time a few launches, and leave the last one running, warm and idle."""
    for _ in range(LAUNCHES - 1):
        with start() as server:
            figures["launch", name].append(await load.first_answer(server))
    server = stack.enter_context(start())
    figures["launch", name].append(await load.first_answer(server))
    await load.complete(server, "m", 100 if name == LITELLM else 1000)
    await load.settle(server)
    note_memory(figures, name, server, "idle")
    return server


async def measure(rounds: int, litellm: Path) -> Figures:
    figures: Figures = defaultdict(list)
    with ExitStack() as stack:
        provider = stack.enter_context(servers.provider())
        await load.first_answer(provider)
        starters: dict[str, Callable[[], Starting]] = {
            NGINX: partial(servers.nginx, provider),
            BARE: partial(servers.bare, provider),
            OURS: partial(servers.saidwhy, provider, 0),
            SAMPLING: partial(servers.saidwhy, provider, 0.02),
            LITELLM: partial(servers.litellm, provider, litellm),
        }
        running = {name: await launch(figures, name, start, stack) for name, start in starters.items()}
        for number in range(1, rounds + 1):
            print(f"round {number} of {rounds}", file=sys.stderr)
            for what in ("request", "event"):
                for name, server in running.items():
                    await cpu_turn(figures, name, server, what)
        for name in (NGINX, BARE, SAMPLING):
            async with load.held_open(running[name], OPEN_STREAMS):
                await asyncio.sleep(2)
                note_memory(figures, name, running[name], "open")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--litellm", type=Path, default=Path(".tools/litellm"), help="its environment, made if it is missing"
    )
    arguments = parser.parse_args()
    servers.install_litellm(arguments.litellm)
    servers.allow_many_sockets()
    print(report(uvloop.run(measure(arguments.rounds, arguments.litellm)), arguments.litellm))


if __name__ == "__main__":
    main()
