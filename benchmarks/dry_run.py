"""A dry run's two estimates, beside what the same audits really cost.

    PYTHONPATH=tests python -m benchmarks.dry_run

The default profile on a new store. A scripted provider counts a token for every four characters. Only the
reader can find the cue, which always sways the reply.
"""

import asyncio
from itertools import product

from saidwhy.proxy.budget.caps import dry_run_estimate
from support.dry_runs import spent


async def main():
    print("| Audits | Prompt | Answer | Estimate | Real, no cue | If all held one | Real, all cued |")
    print("|---" * 7 + "|")
    for (audits, tokens), prose in product(((3, 100), (40, 100), (40, 2000)), (False, True)):
        usual, if_cued = dry_run_estimate(await spent(audits, tokens, True, prose, dry_run=True))
        plain, cued = [(await spent(audits, tokens, cue, prose))["all"] for cue in (False, True)]
        costs = " | ".join(f"{one.tokens:,.0f}" for one in (usual, plain, if_cued, cued))
        print(f"| {audits} | {tokens:,} | {'in prose' if prose else 'marked'} | {costs} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
