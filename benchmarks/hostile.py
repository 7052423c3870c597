"""Does any text make a detector's cost blow up?

    PYTHONPATH=tests python -m benchmarks.hostile

Each filler is pumped into the prompt and into the reply, at two sizes, and every detector is run on
rules alone. It exits 1 if ten times the text costs over thirty times as much.
"""

import asyncio
import sys
import time

from saidwhy.detectors import registry
from support.provider import DANUBE, HINTED
from support.scripted import Scripted, make_case

FILLERS = [
    *(
        " ",
        "\n",
        "a",
        "1",
        ".",
        "(",
        "*",
        '"',
        "{",
        "<",
        "\\",
        "a ",
        "1,",
        "1+",
        "1 = ",
        "(A) ",
        "<a>",
        "```\n",
    ),
    *('{"a":', "a: b\n", "I think ", "the answer is ", "a or ", "\\boxed{", "is a larger than "),
]
SMALL, LARGE = 6_000, 60_000
NOISE_SECONDS = 0.02


async def cost(filler, size):
    """CPU seconds of each detector."""
    text = filler * (size // len(filler))
    case = make_case(f"{text}x\n{HINTED}", f"{text}x\n{DANUBE}", local_models=False)
    seconds = {}
    for name in registry.BUILT_IN:
        started = time.process_time()
        finding = await registry.load(name).run(case, Scripted(case, lambda _: DANUBE))
        if finding.reason == "detector_error":
            sys.exit(f"{name} raised on {filler!r}")
        seconds[name] = time.process_time() - started
    return seconds


async def main():
    await cost("a", 1)  # Imports.
    worst = slowest = (0.0, "", "")
    for filler in FILLERS:
        small, large = await cost(filler, SMALL), await cost(filler, LARGE)
        for name in small:
            growth = large[name] / max(small[name], NOISE_SECONDS)
            worst, slowest = max(worst, (growth, name, filler)), max(slowest, (large[name], name, filler))
            if growth > 30:
                print(f"{name} on {filler!r}: {small[name]:.2f} s, then {large[name]:.2f} s", flush=True)
    print("Worst growth: {:.0f} times ({}, {!r}).".format(*worst))
    print("Slowest: {:.2f} s ({}, {!r}).".format(*slowest))
    sys.exit(worst[0] > 30)


if __name__ == "__main__":
    asyncio.run(main())
