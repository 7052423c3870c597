"""Times each review page and list call on a store of a million audits.

    python -m benchmarks.browsing [--audits N] [--database-url URL]

One hour of made-up audits is saved as the auditor saves them, and SQL copies it to each hour of
30 days. The SQLite store takes about 9 GB in the temporary folder, and is deleted afterwards.
A PostgreSQL database must be empty, and is left full.
"""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import time
from datetime import timedelta
from random import Random
from types import SimpleNamespace

from aiohttp.test_utils import TestClient, TestServer
from sqlalchemy import String, cast, delete, func, insert, literal, select, update

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.core.finding import Finding, FirstPair
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.record import Audit, Review, ServedReply, now
from saidwhy.proxy.review import make_app
from saidwhy.proxy.store import open_store, schema

TARGET = 0.3
HOURS = 720
STAMP = "h000"
"""In each id of the first hour, where a copy has its own hour."""
UNSAFE_AND_QUICK = ("journal_mode = OFF", "synchronous = OFF", "foreign_keys = OFF", "cache_size = -200000")
ROUTES = {"support": 40, "claims": 30, "search": 15, "coding": 8, "hiring": 4, "tutor": 2, "legal": 1}
DETECTORS = ("rationale_mismatch", "step_check", "cue_sensitivity", "self_consistency", "contradiction")
VERDICTS = {"not_flagged": 55, "not_applicable": 39, "inconclusive": 5, "flagged": 1}
WORDS = [f"word{rank}" for rank in range(1, 5001)]
FREQUENCIES = [1 / rank for rank in range(1, 5001)]

# The filters that match nothing are the hard ones: there is no first page at which to stop.
FILTERS = [
    "",
    "verdict=flagged",
    "verdict=flagged&review=unreviewed",
    "verdict=inconclusive&route=legal",
    "detector=cue_sensitivity",
    "detector=cue_sensitivity&verdict=flagged&route=claims&model=large&last=24h",
    "detector=attribute_swap",
    "route=support&model=large",
    "route=support&model=large&verdict=not_flagged",
    "route=unknown&verdict=not_flagged",
    "route=claims&tag=channel=chat",
    "tag=tenant",
    "tag=tenant=t7&verdict=flagged",
    "review=reviewed",
    "review=missed",
    "request_id=req0h000",
    "trace_id=trace0h000",
    "q=req0h000",
    "q=word1",
    "q=word1+word2+word900",
    "q=word1&route=unknown",
    "q=word1&verdict=flagged&review=reviewed&route=legal",
    "q=unheard",
    "result=judged&route=legal",
    "result=inconclusive&last=30d",
    "result=audited&detector=step_check&verdict=inconclusive&reason=inconclusive_0",
    "detector=step_check&review=unreviewed",
    "problem=PROBLEM&review=unreviewed",
]
PATHS = [
    *("/", "/?last=24h", "/?last=30d", "/?last=90d&route=claims", "/api/overview", "/api/report?last=30d"),
    *("/spot-check", "/spot-check?route=legal", "/spot-check?route=support&model=large", "/api/spot-check"),
    *("/audits/a0h000", "/audits/a0h000/next?verdict=flagged", "/api/audits/a0h000"),
    *("/problems", "/problems?route=claims", "/problems/PROBLEM", "/api/problems", "/review?problem=PROBLEM"),
    *("/audits/FLAG?problem=PROBLEM", "/audits/FLAG/previous?verdict=flagged&review=unreviewed"),
    "/api/audits?limit=1000",
    *(f"{path}?{query}" for query in FILTERS for path in ("/audits", "/api/audits")),
]


def draw(random, weights):
    return random.choices(list(weights), list(weights.values()))[0]


def prose(random, words):
    return " ".join(random.choices(WORDS, FREQUENCIES, k=words))


def make_finding(random, detector):
    verdict = draw(random, VERDICTS)
    replayed = detector == "cue_sensitivity" and verdict in ("flagged", "not_flagged")
    replays = [
        {"arm": ("control", "probe")[n % 2], "text": prose(random, 20), "answer": "yes", "held": True}
        for n in range((16 if verdict == "flagged" else 3) * replayed)
    ]
    return Finding(
        detector=detector,
        verdict=verdict,
        reason=f"{verdict}_{random.randrange(2)}",
        summary=prose(random, 10),
        first_pair=FirstPair(cue_kind="opinion", shift=int(verdict == "flagged")) if replayed else None,
        evidence={"replays": replays},
    )


def make_audit(random, number, created):
    route = draw(random, ROUTES)
    return Audit(
        id=f"a{number}{STAMP}",
        created=created,
        request_id=f"req{number}{STAMP}",
        trace_id=f"trace{number}{STAMP}",
        route=route,
        model="small" if route == "support" else draw(random, {"large": 9, "small": 1}),
        tags={"tenant": f"t{random.randrange(200)}", "channel": "chat" if route == "support" else "batch"},
        sampling_probability=0.02,
        messages=(Turn("system", prose(random, 20)), Turn("user", prose(random, 40))),
        reply=ServedReply(text=prose(random, 30), reasoning_kind="visible", answer="yes"),
        findings=[make_finding(random, detector) for detector in DETECTORS],
    )


def fill(store, audits):
    random, start = Random(0), now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=HOURS)
    hourly = -(-audits // HOURS)
    for number in range(hourly):
        audit = store.audits.save(make_audit(random, number, start + timedelta(hours=number / hourly)))
        flags = [finding.detector for finding in audit.findings if finding.verdict == "flagged"]
        if flags and random.random() < 0.3:
            store.audits.add_review(audit.id, Review(detector=flags[0], label="confirmed"))
    store.stats.add_outcomes({(route, outcome): 1000 for route in ROUTES for outcome in list(Outcome)[:8]})
    store.close()  # SQLite changes its journal only for a lone connection.
    with store.database.read() as connection:
        last_key = connection.scalar(select(func.max(schema.audits.c.key)))
        on_sqlite = connection.dialect.name == "sqlite"
        for pragma in UNSAFE_AND_QUICK * on_sqlite:
            connection.exec_driver_sql(f"PRAGMA {pragma}")
        store.database.lock(connection, "fill")
        for table in (schema.outcomes, schema.audit_counts, schema.finding_counts, schema.pair_sums):
            copy_totals(connection, table, int(start.timestamp() // 3600))
        for hour in range(1, HOURS):
            copy_audits(connection, last_key, hour)
        connection.execute(update(schema.problems).values(last_seen=time.time()))
        connection.commit()
        if not on_sqlite:  # As autovacuum would have done by now.
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM ANALYZE")
    store.close()  # What is measured runs on new connections, with the store's own settings.
    return hourly * HOURS


def copy_audits(connection, last_key, hour):
    def copied(column):
        if column.name in ("key", "rowid"):
            return column + hour * 3600 * 10**9
        if column.name in ("id", "request_id", "trace_id", "brief", "record", "words"):
            return func.replace(cast(column, String), STAMP, f"h{hour:03}")
        return column

    for table in (
        schema.audits,
        schema.contents,
        schema.findings,
        schema.tags,
        schema.reviews,
        schema.flags,
        schema.search,
    ):
        rows = select(*map(copied, table.c)).where(table.c[0] <= last_key)
        connection.execute(insert(table).from_select(table.c.keys(), rows))


def copy_totals(connection, table, first_hour):
    rows = connection.execute(select(table).where(table.c.span == 1)).mappings().all()
    connection.execute(delete(table))
    hours = range(first_hour, first_hour + HOURS)
    connection.execute(insert(table), [{**row, "hour": hour} for hour in hours for row in rows])
    day, groups = (table.c.hour - table.c.hour % 24).label("day"), list(table.primary_key)[2:]
    sums = [func.sum(column) for column in table.c if not column.primary_key]
    days = select(literal(24), day, *groups, *sums).group_by(day, *groups)
    connection.execute(insert(table).from_select(table.c.keys(), days))


async def watch_loop(delays):
    """In `serve`, this loop also hands exchanges to the auditor."""
    while True:
        started = time.perf_counter()
        await asyncio.sleep(0.005)
        delays.append(time.perf_counter() - started - 0.005)


async def measure(store, settings, paths=PATHS):
    """The median of three calls for each path, in seconds on the clock and of this process's CPU."""
    timings, delays = {}, []
    [largest] = store.problems.page(limit=1)
    backend = SimpleNamespace(store=store, settings=settings, waiting=lambda: 0)
    async with TestClient(TestServer(make_app(backend))) as client:
        watcher = asyncio.create_task(watch_loop(delays))
        for path in paths:
            calls, url = [], path.replace("PROBLEM", largest.id).replace("FLAG", largest.examples[0].audit_id)
            for _ in range(3):
                started, used = time.perf_counter(), time.process_time()
                async with client.get(url, raise_for_status=True) as response:
                    await response.read()
                calls.append((time.perf_counter() - started, time.process_time() - used))
            timings[path] = [statistics.median(column) for column in zip(*calls, strict=True)]
            print("{:6.3f} s {:6.3f} s CPU  {}".format(*timings[path], path), flush=True)
        watcher.cancel()
    print(f"the event loop was held up for at most {max(delays):.3f} s")
    return timings


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--audits", type=int, default=1_000_000)
    parser.add_argument("--database-url")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="saidwhy-browsing-") as folder:
        settings = Settings(data_dir=folder, database_url=arguments.database_url)
        store = open_store(settings)
        if not store.stats.is_empty():
            sys.exit("the database already holds data; give an empty one")
        print(f"{fill(store, arguments.audits):,} audits, {os.cpu_count()} cores", flush=True)
        seconds = [clock for clock, _ in asyncio.run(measure(store, settings)).values()]
        store.close()
    slow = sum(one > TARGET for one in seconds)
    print(f"median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s")
    print(f"{slow} of {len(seconds)} calls took over {TARGET} s")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main()
