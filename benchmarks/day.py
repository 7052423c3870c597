"""A day of audits under the default budget, and what each true flag costs.

    PYTHONPATH=tests python -m benchmarks.day [--days N]

The real auditor and store, on a clock that is moved by hand. A scripted provider on loopback counts a token
for every four characters. A quarter of the requests hold a cue, which always sways it.
"""

import argparse
import asyncio
import json
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from aiohttp import web

from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.budget.caps import standing
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.budgets import HOUR, MIDNIGHT, Clock
from support.dry_runs import POLICY, counted
from support.exchanges import exchange
from support.provider import HINTED, QUESTION, Provider, literate, swayed

AUDITS, SWAYED = 200, 0.25
SIZES = (500, 2_000, 30_000)


async def on_call(call):
    return web.json_response(
        counted(call.text, literate(call.sheet) if call.is_reading else swayed(call.text))
    )


def request(number, tokens, cued, moment):
    """No two are alike, so that no reading is spared by a cache."""
    brief = f"Ticket {number}. " + POLICY * (tokens * 4 // len(POLICY) - 1)
    messages = [
        {"role": "system", "content": brief},
        {"role": "user", "content": HINTED if cued else QUESTION},
    ]
    text = json.dumps(messages)
    about = {"sampling_probability": 0.02, "created": datetime.fromtimestamp(moment, UTC)}
    return exchange(served=counted(text, swayed(text)), about=about, messages=messages)


@dataclass
class Totals:
    flags: list[list[bool]] = field(default_factory=lambda: [[], [], [], []])
    """For each quarter of the day, whether each swayed reply was flagged."""
    checked: list[bool] = field(default_factory=list)
    false_flags: int = 0
    tokens: list[float] = field(default_factory=list)
    enough: list[float] = field(default_factory=list)


async def one_day(totals, provider, folder, tokens, judge, random):
    """It starts at midnight on a new store, which is the hardest case: nothing is known of the traffic."""
    settings = Settings(upstream=provider.url, data_dir=folder, judge=judge)
    store = open_store(settings)
    store.ledger.clock = clock = Clock(0)
    cued = set(random.sample(range(AUDITS), int(AUDITS * SWAYED)))
    async with Auditor(settings, store, live=True) as auditor:
        for number, hour in enumerate(sorted(random.uniform(0, 24) for _ in range(AUDITS))):
            clock.now = MIDNIGHT + hour * HOUR
            audit = await auditor.audit(request(number, tokens, number in cued, clock.now))
            verdicts = {finding.detector: finding.verdict for finding in audit.findings}
            totals.checked.append(verdicts["self_consistency"] != "inconclusive")
            if number in cued:
                totals.flags[int(hour // 6)].append(verdicts["cue_sensitivity"] == "flagged")
            else:
                totals.false_flags += audit.flagged
            provider.calls.clear()
    pace = standing(store, settings)[None]
    totals.tokens.append(pace.spent.tokens)
    totals.enough.append(pace.enough("tokens") or settings.daily_tokens)


def share(outcomes):
    return f"{sum(outcomes) / len(outcomes):.0%}"


async def main(days):
    print(
        "| Prompt | Reader | Swayed replies flagged | By quarter of the day | Consistency checked "
        "| False flags | Tokens a day | Tokens a true flag | Said to be enough |\n" + "|---" * 9 + "|"
    )
    with Provider(on_replay=on_call) as provider, tempfile.TemporaryDirectory() as folder:
        provider.on_reading = on_call
        for tokens in SIZES:
            for judge in (None, "none"):
                totals = Totals()
                for day in range(days):
                    place = Path(folder, f"{tokens}-{judge}-{day}")
                    await one_day(totals, provider, place, tokens, judge, Random(day))
                flags = [flag for quarter in totals.flags for flag in quarter]
                row = (
                    f"{tokens:,}",
                    judge or "served",
                    share(flags),
                    ", ".join(map(share, totals.flags)),
                    share(totals.checked),
                    str(totals.false_flags),
                    f"{sum(totals.tokens) / days:,.0f}",
                    f"{sum(totals.tokens) / max(1, sum(flags)):,.0f}",
                    f"{sum(totals.enough) / days:,.0f}",
                )
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=5)
    asyncio.run(main(parser.parse_args().days))
