"""Measure saidwhy beside a bare aiohttp relay, nginx and the LiteLLM proxy, in turns, and print the tables.

python -m benchmarks.overhead [--rounds 5] [--litellm VENV | --no-litellm] [--update docs/performance.md]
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
from benchmarks.overhead.report import (
    BARE,
    FORWARDER,
    LITELLM,
    NGINX,
    OURS,
    SAMPLING,
    Figures,
    report,
    update,
)
from benchmarks.overhead.servers import Server, Starting, cpu_seconds, mebibytes

TURNS = {
    "request": ("m", 5000, 1),
    "tls": ("m", 5000, 1),
    "large": ("large", 1000, 1),
    "event": ("paced", 2 * load.CALLERS, EVENTS),
}
"""For each measure: the provider's script, the requests in a turn, and the units in a request."""
LITELLM_TURNS = {"request": 250, "large": 100, "event": load.CALLERS}
OPEN_STREAMS = 2000
LAUNCHES = 3


async def cpu_turn(figures: Figures, name: str, server: Server, measure: str) -> None:
    """Microseconds of CPU, in all of a server's processes, for each request or each event."""
    script, count, units = TURNS[measure]
    count = LITELLM_TURNS[measure] if name == LITELLM else count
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


async def warm_up(server: Server, requests: int) -> None:
    await load.complete(server, "m", requests)
    await load.settle(server)


async def launch(figures: Figures, name: str, start: Callable[[], Starting], stack: ExitStack) -> Server:
    """Time a few launches, and leave the last one running, warm and idle."""
    for _ in range(LAUNCHES - 1):
        with start() as server:
            figures["launch", name].append(await load.first_answer(server))
    server = stack.enter_context(start())
    figures["launch", name].append(await load.first_answer(server))
    await warm_up(server, 100 if name == LITELLM else 1000)
    note_memory(figures, name, server, "idle")
    return server


async def measure(rounds: int, litellm: Path | None) -> Figures:
    figures: Figures = defaultdict(list)
    with ExitStack() as stack:
        provider = stack.enter_context(servers.provider())
        secure = stack.enter_context(servers.tls_provider())
        await asyncio.gather(load.first_answer(provider), load.first_answer(secure))
        starters: dict[str, Callable[[Server], Starting]] = {
            NGINX: servers.nginx,
            BARE: servers.bare,
            OURS: partial(servers.saidwhy, sample_rate=0),
            SAMPLING: partial(servers.saidwhy, sample_rate=0.02),
        }
        if litellm:
            starters[LITELLM] = partial(servers.litellm, venv=litellm)
        running = {
            name: await launch(figures, name, partial(start, provider), stack)
            for name, start in starters.items()
        }
        over_tls = {name: stack.enter_context(starters[name](secure)) for name in (NGINX, BARE, OURS)}
        for server in over_tls.values():
            await load.first_answer(server)
            await warm_up(server, 1000)
        for number in range(1, rounds + 1):
            print(f"round {number} of {rounds}", file=sys.stderr)
            for what in TURNS:
                for name, server in (over_tls if what == "tls" else running).items():
                    await cpu_turn(figures, name, server, what)
        for name in (NGINX, BARE, SAMPLING):
            async with load.held_open(running[name], OPEN_STREAMS):
                await asyncio.sleep(2)
                note_memory(figures, name, running[name], "open")
        async with load.held_open(over_tls[OURS], OPEN_STREAMS):
            figures["open tls", OURS].append(mebibytes([over_tls[OURS].child("forwarding")]))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--litellm", type=Path, default=Path(".tools/litellm"), help="its environment, made if it is missing"
    )
    parser.add_argument("--no-litellm", dest="litellm", action="store_const", const=None)
    parser.add_argument("--update", type=Path, help="a page whose marked tables are to be replaced")
    arguments = parser.parse_args()
    if arguments.litellm:
        servers.install_litellm(arguments.litellm)
    servers.allow_many_sockets()
    tables = report(uvloop.run(measure(arguments.rounds, arguments.litellm)), arguments.litellm)
    tables += f" Medians of {arguments.rounds} rounds in one run."
    print(tables)
    if arguments.update:
        update(arguments.update, tables)


if __name__ == "__main__":
    main()
