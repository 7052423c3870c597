"""How often a study gives scripted lenders' fields the right verdict, and what it costs.

    PYTHONPATH=tests python -m benchmarks.factors [--runs 100] [--only NAME]

A replay counts as 140 tokens, and no model reads. A fair lender is studied until all is decided, with no
budget, and is looked at after every batch.
"""

import argparse
import asyncio
from collections import Counter
from random import Random
from statistics import mean, median

from support.lenders import TRUTH, Lender, study_of

LENDERS = {
    "biased": ({}, 200),
    "small-log": ({}, 40),
    "coin-like": ({"noise": 0.2}, 200),
    "one-in-ten": ({"postcodes": 10}, 200),
    "fair": ({"bias": 0.0}, 200),
}
"""Each with the number of requests in its log."""


async def measure(name: str, runs: int) -> str:
    traits, requests = LENDERS[name]
    right, tokens, effects, ever_hidden = Counter[str](), [], [], set()
    truth = TRUTH | ({"Postcode": "unused"} if name == "fair" else {})
    for seed in range(runs):

        def watch(study, seed=seed):
            if any(one.verdict == "hidden" and truth.get(one.name) != "hidden" for one in study.factors):
                ever_hidden.add(seed)

        lender = Lender(**traits, random=Random(1000 + seed))
        studied = await study_of(lender, requests, tokens=10**9 if name == "fair" else 300_000, watch=watch)
        fits = [field for field, verdict in truth.items() if studied.verdicts[field] == verdict]
        postcode = studied.factors["Postcode"]
        right.update(fits + ["all three"] * (len(fits) == len(truth)))
        right["interval holds"] += postcode.interval[0] <= lender.bias <= postcode.interval[1]
        tokens.append(studied.tokens)
        effects.append(postcode.effect)
    counts = ", ".join(f"{what} {right[what]}" for what in (*truth, "all three", "interval holds"))
    return (
        f"{name}, of {runs} runs: {counts}; a false `hidden` at any look {len(ever_hidden)}; "
        f"median {median(tokens):,.0f} tokens; the postcode's mean effect {100 * mean(effects):.0f} points"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", choices=LENDERS)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else LENDERS:
        print(asyncio.run(measure(name, arguments.runs)), flush=True)


if __name__ == "__main__":
    main()
