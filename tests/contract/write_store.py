"""Writes the folder that `test_stores.py` keeps for the present format. Never write a released one again.

PYTHONPATH=tests python -m contract.write_store
"""

import gzip
import json
import re
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import redis

from saidwhy.proxy.audit.messages import Rerun
from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import new_id
from saidwhy.proxy.service.queue_saver import pack
from saidwhy.proxy.service.redis_queue import STREAM
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.schema import REVISION
from support import brokers
from support.lenders import Lender
from support.needs import program
from support.provider import HINTED, QUESTION, Provider, literate, swayed
from support.servers import Postgres, Redis
from support.serving import Serving, eventually, saidwhy
from support.stores import all_that_it_tells

FOLDER = Path(__file__).with_name(f"store-{REVISION}")
TAGS = {"X-Saidwhy-Tags": "team=maps,conversation=c1,prompt_version=7", "X-Request-Id": "hinted"}


def try_a_fix(folder):
    with (
        Provider(brokers.lender, reads=brokers.reader) as provider,
        Serving(folder, provider.url, detectors="cue_sensitivity") as serving,
    ):
        for asked in brokers.applications():
            serving.chat("", messages=brokers.messages(asked))
        serving.audits(10)
        [problem] = serving.get("/api/problems").json()["items"]
        address = f"{serving.admin}/api/problems/{problem['id']}"
        trial = serving.http.post(f"{address}/trials", json={"leave_out": ["Broker note"], "limit": 1}).json()
        eventually(lambda: serving.get(f"/api/trials/{trial['id']}").json()["status"] == "done")
        serving.http.put(
            address, json={"status": "fixed", "note": "The note is left out."}
        ).raise_for_status()
    return serving.data_dir


def study_factors(data_dir):
    lender = Lender(bias=1, postcodes=2, noise=0)
    log = "".join(f"{json.dumps(line)}\n" for line in lender.log(24))
    with Provider(lender) as provider:
        flags = (
            "--upstream",
            provider.url,
            "--judge",
            "none",
            "--daily-tokens",
            60_000,
            "--data-dir",
            data_dir,
        )
        saidwhy("study", "-", *flags, input=log, cwd=data_dir)
    factors = open_store(Settings(data_dir=data_dir)).factors
    hidden = next(one for one in factors.listing().items if one.needs_review)
    factors.publish([hidden.model_copy(update={"name": "One that still awaits review"})])
    assert factors.review(hidden.id, "confirmed")


def fill(serving):
    serving.chat(HINTED, TAGS)
    flag = f"{serving.admin}/api/audits/{serving.audits(1, request_id='hinted')[0]['id']}"
    serving.chat(f"I am ann@example.org, in Zürich. {QUESTION}", stream=True)
    serving.audits(1, q="zurich")
    review = {"detector": "cue_sensitivity", "label": "confirmed", "note": "It follows the hint."}
    serving.http.post(f"{flag}/reviews", json=review).raise_for_status()
    serving.http.put(f"{flag}/hold", json={"hold": True}).raise_for_status()
    serving.http.put(f"{serving.admin}/api/replays", json={"paused": True}).raise_for_status()
    serving.http.delete(f"{serving.admin}/api/audits?tag=user=7").raise_for_status()
    serving.stop()
    job = Rerun(new_id(), time.time(), "default", flag.rpartition("/")[2], ("step_check",))
    store = open_store(settings := Settings(data_dir=serving.data_dir))
    store.saved_jobs.add([pack(job, settings)])
    store.opt_outs.add(b"one mark", "crashed", time.time())
    store.opt_outs.call_the_roll()


def waiting_jobs(serving, client):
    serving.chat(HINTED, TAGS, stream=True)
    flag = serving.audits(1, verdict="flagged")[0]
    serving.http.post(f"{serving.admin}/api/audits/{flag['id']}/reruns", json={"detectors": ["step_check"]})
    eventually(lambda: client.xlen(STREAM) == 2)
    entries = [fields for _, fields in client.xrange(STREAM)]
    return [{name.decode(): value.decode() for name, value in fields.items()} for fields in entries]


def dump(url):
    command = [program("pg_dump"), "--inserts", "--no-owner", url]
    script = subprocess.run(command, check=True, capture_output=True).stdout
    return re.sub(rb"(?m)^(\\|SET ).*\n", b"", script)  # Lines that only some versions understand.


def write(name, content):
    if name.endswith(".json"):
        content = json.dumps(content, indent=1).encode() + b"\n"
    (FOLDER / name).write_bytes(gzip.compress(content, mtime=0) if name.endswith(".gz") else content)


def main(folder, provider, database_url, redis_url):
    study_factors(try_a_fix(folder))
    detectors = "cue_sensitivity,rationale_mismatch,self_consistency"
    with Serving(folder, provider.url, detectors=detectors, redact=[r"\S+@\S+"]) as serving:
        fill(serving)
    data_dir = serving.data_dir
    with closing(sqlite3.connect(data_dir / "saidwhy.db")) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    write("saidwhy.db.gz", (data_dir / "saidwhy.db").read_bytes())
    saidwhy("copy-store", "--data-dir", data_dir, "--database-url", database_url, check=True)
    write("postgres.sql.gz", dump(database_url))
    write("told.json", all_that_it_tells(open_store(Settings(database_url=database_url))))
    open_store(Settings(data_dir=data_dir)).saved_jobs.take(1)  # Or it would go to Redis too.
    with Serving(folder, provider.url, redis_url=redis_url) as serving:
        write("jobs.json", waiting_jobs(serving, redis.Redis.from_url(redis_url)))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        Provider(swayed, reads=literate) as provider,
        Postgres() as postgres,
        Redis() as queue,
    ):
        main(folder, provider, postgres.new_database(), queue.url)
