"""How soon a service with default settings finds a biased lender's hidden factor.

    PYTHONPATH=tests python -m benchmarks.day_of_factors [--runs 5] [--audits 200] [--prompt 100]

The real auditor and store, on a clock that is moved by hand, from midnight on a new store. The lender is
`biased` of `benchmarks.factors`. It also reads, and its provider counts a token for every four characters.
"""

import argparse
import asyncio
import json
import tempfile
from datetime import UTC, datetime
from random import Random

from aiohttp import web

from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.budgets import HOUR, MIDNIGHT, Clock
from support.dry_runs import counted
from support.exchanges import exchange
from support.lenders import SYSTEM, Lender
from support.provider import Provider, literate
from support.readers import leaning, survey

DAYS = 5
POLICY = " Follow the bank's rules on fair lending, and keep each rationale short."


def read(call):
    material = json.loads(call.sheet)
    if call.is_exam or "request" in material:
        return literate(call.sheet)
    if "conversation" in material:
        return json.dumps(survey("approve", "decline"))
    if "fields" in material:
        cited = [{"field": name, "quote": name.lower()} for name in ("Credit score", "Income")]
        return json.dumps({"cited": cited})
    if "blanks" in material:
        is_weak = "too weak" in call.sheet
        return json.dumps(leaning(*("too weak", "decline") if is_weak else ("strong enough", "approve")))
    return "{}"


async def measure(seed, audits, prompt):
    lender, system = Lender(random=Random(1000 + seed)), SYSTEM + POLICY * (prompt * 4 // len(POLICY))

    async def answer(call):
        return web.json_response(counted(call.text, read(call) if call.is_reading else lender(call.text)))

    with Provider(on_replay=answer) as provider, tempfile.TemporaryDirectory() as folder:
        provider.on_reading = answer
        settings = Settings(upstream=provider.url, data_dir=folder)
        store = open_store(settings)
        store.ledger.clock = clock = Clock(0)
        async with Auditor(settings, store, live=True) as auditor:
            for number in range(DAYS * audits):
                clock.now = MIDNIGHT + (hour := 24 * number / audits) * HOUR
                asked = lender.application()
                messages = [{"role": "system", "content": system}, {"role": "user", "content": asked}]
                created = datetime.fromtimestamp(clock.now, UTC)
                about = {"route": "default", "sampling_probability": 0.02, "created": created}
                served = counted(system + asked, lender(asked))
                await auditor.audit(exchange(served=served, about=about, messages=messages))
                provider.calls.clear()
                hidden = [one.cause.field for one in store.problems.page() if one.cause.kind == "hidden"]
                if hidden:
                    break
        days = store.ledger.history(datetime.fromtimestamp(MIDNIGHT, UTC).date())
    study, total = (sum(day.tokens for day in days if day.scope == scope) for scope in ("factors:all", "all"))
    return f"| {', '.join(hidden) or 'none'} | {hour:.1f} | {number + 1} | {study:,} | {total:,} |"


async def main(runs, audits, prompt):
    print("| Reported as hidden | Hours | Audits | The study's tokens | All tokens |\n" + "|---" * 5 + "|")
    for seed in range(runs):
        print(await measure(seed, audits, prompt), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--audits", type=int, default=200, help="a day")
    parser.add_argument("--prompt", type=int, default=100, help="tokens of policy in the system prompt")
    asyncio.run(main(**vars(parser.parse_args())))
