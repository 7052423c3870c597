"""Each fault strikes under live load. No request fails, and every one is accounted for."""

import asyncio
import itertools
import os
import sqlite3
from contextlib import closing
from datetime import date

import psutil
import pytest
from aiohttp import web

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.load import Load, outcomes, settle
from support.provider import QUESTION, Provider
from support.servers import free_port
from support.serving import Serving, eventually

ONE = {"detectors": "self_consistency"}


def reasons(audits):
    return {finding["reason"] for audit in audits for finding in audit["findings"]}


def verdicts(audits):
    return {finding["verdict"] for audit in audits for finding in audit["findings"]}


def importing_from(folder):
    return {"PYTHONPATH": os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])}


def site(folder, code):
    """The environment in which every process runs this code first."""
    (folder / "sitecustomize.py").write_text(code)
    return importing_from(folder)


async def slowly(call):
    await asyncio.sleep(0.05)


async def never(call):
    await asyncio.Event().wait()


def test_a_killed_auditor_comes_back_and_its_audits_are_finished(tmp_path):
    dead_collector = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    with (
        Provider(on_replay=slowly) as provider,
        Serving(tmp_path, provider.url, env=dead_collector, **ONE) as serving,
    ):
        with Load(serving) as load:
            eventually(lambda: len(provider.replays) > 4)
            serving.children("audit")[0].kill()
            load.more(5)
        audits = settle(load, serving)
        assert len(audits) == len(load.sampled) and verdicts(audits) == {"not_flagged"}
        assert serving.metric("saidwhy_restarts_total", process="auditor") == 1


def test_a_killed_forwarder_is_replaced_on_the_same_port(tmp_path):
    with Provider() as provider, Serving(tmp_path, provider.url, sample_rate=0) as serving:
        serving.children("forwarding")[0].kill()
        assert serving.chat(QUESTION).status_code == 200


def test_an_auditor_past_its_memory_limit_is_restarted(tmp_path):
    with Provider() as provider, Serving(tmp_path, provider.url, auditor_memory_mb=64) as serving:
        with Load(serving):
            eventually(lambda: serving.metric("saidwhy_restarts_total", process="auditor"))
        assert "auditor_memory_mb" in serving.log


def test_a_full_queue_drops_audits_and_counts_them(tmp_path):
    with (
        Provider(on_replay=never) as provider,
        Serving(tmp_path, provider.url, queue_size=3, **ONE) as serving,
    ):
        with Load(serving) as load:
            eventually(lambda: len(provider.replays) >= 4)
            load.more(10)

        def counts():
            return outcomes([serving], outcome="queue_full"), serving.metric("saidwhy_queue_waiting")

        eventually(lambda: sum(counts()) == len(load.sampled))
        assert counts()[0] > 0 and counts()[1] >= 3 + 4


STALLED_COMMIT = """
import pathlib, sys, time

if "saidwhy.proxy.audit" in sys.orig_argv:
    import sqlalchemy

    @sqlalchemy.event.listens_for(sqlalchemy.Engine, "commit")
    def stall(connection):
        here = pathlib.Path(__file__)
        if here.with_name("stall").exists() and connection.info.pop("audit", False):
            here.with_name("stall").rename(here.with_name("stalled"))
            time.sleep(600)

    @sqlalchemy.event.listens_for(sqlalchemy.Engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO audits"):
            connection.info["audit"] = True
"""


def test_serve_killed_in_mid_write_loses_no_record_no_review_and_no_spending(tmp_path):
    env = site(tmp_path, STALLED_COMMIT)
    with Provider() as provider, Serving(tmp_path, provider.url, env=env, **ONE) as serving:
        serving.chat(QUESTION)
        [first] = serving.audits(1)
        review = {"detector": "self_consistency", "label": "sound", "note": "fine"}
        serving.http.post(f"{serving.admin}/api/audits/{first['id']}/reviews", json=review).raise_for_status()
        provider.on_replay = never
        serving.chat(QUESTION)
        eventually(lambda: len(provider.replays) == 4)
        (tmp_path / "stall").touch()
        with Load(serving):
            eventually((tmp_path / "stalled").exists)
        serving.kill()
        serving.start()
        *others, kept = serving.audits(2)
        assert reasons(others) == {"interrupted"} and kept["reviews"][0]["note"] == "fine"
        spent = open_store(Settings(data_dir=serving.data_dir)).ledger.spent()["all"].tokens
        assert spent > 3 * 60 + provider.replays[-1].body["max_tokens"], "the whole reservation"
        with closing(sqlite3.connect(serving.data_dir / "saidwhy.db")) as file:
            assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_locked_store_only_delays_audits(tmp_path):
    with Provider() as provider, Serving(tmp_path, provider.url, **ONE) as serving:
        with Load(serving) as load:
            serving.audits(1)
            with closing(sqlite3.connect(serving.data_dir / "saidwhy.db", timeout=60)) as other:
                other.execute("BEGIN IMMEDIATE")
                eventually(lambda: serving.metric("saidwhy_store_up") == 0)
        assert len(settle(load, serving)) == len(load.sampled)


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux")
def test_a_full_disk_only_delays_audits(tmp_path):
    with Provider() as provider, Serving(tmp_path, provider.url, **ONE) as serving:
        with Load(serving) as load:
            serving.audits(1)
            processes = [psutil.Process(serving.process.pid), *serving.children()]
            for most_bytes, up in ((0, 0), (psutil.RLIM_INFINITY, 1)):
                for process in processes:
                    process.rlimit(psutil.RLIMIT_FSIZE, (most_bytes, psutil.RLIM_INFINITY))
                eventually(lambda up=up: serving.metric("saidwhy_store_up") == up)
        assert len(settle(load, serving)) == len(load.sampled)


def test_a_corrupt_store_stops_audits_but_not_traffic(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/saidwhy.db").write_text("not a database" * 1000)
    with Provider() as provider, Serving(tmp_path, provider.url, **ONE) as serving:
        with Load(serving) as load:
            eventually(lambda: "file is not a database" in serving.log)
        eventually(lambda: outcomes([serving]) + serving.metric("saidwhy_queue_waiting") == len(load.results))
        assert not provider.replays, "nothing is spent that cannot be booked"


def test_bad_replays_are_missing_data_and_never_pass_the_cap(tmp_path):
    kinds = itertools.cycle([{"status": 500}, {"text": "<html>"}, {"text": '{"choices": 3}'}, None])

    async def badly(call):
        return web.Response(**kind) if (kind := next(kinds)) else await never(call)

    settings = {"replay_timeout": 0.5, "daily_tokens": 20_000, **ONE}
    with Provider(on_replay=badly) as provider, Serving(tmp_path, provider.url, **settings) as serving:
        with Load(serving) as load:
            eventually(lambda: serving.metric("saidwhy_replay_tokens_total") > 1000)
            load.more(10)
        audits = settle(load, serving)
        assert verdicts(audits) == {"inconclusive"} and "replay_failed" in reasons(audits)
        assert sum(call.body["max_tokens"] for call in provider.replays) <= 20_000


def test_replays_back_off_at_the_first_429(tmp_path):
    async def busy(call):
        return web.Response(status=429, headers={"Retry-After": "600"})

    with (
        Provider(on_replay=busy) as provider,
        Serving(tmp_path, provider.url, replay_concurrency=1, **ONE) as serving,
    ):
        with Load(serving) as load:
            serving.audits(3)
        assert reasons(settle(load, serving)) == {"rate_limited"} and len(provider.replays) == 1


FAULTY = """
import asyncio, os

async def raises(case, replayer):
    raise ValueError(case.conversation[-1].content)

async def hangs(case, replayer):
    await asyncio.Event().wait()

async def spins(case, replayer):
    while "spin" in case.conversation[-1].content:
        pass
    await hangs(case, replayer)

async def crashes(case, replayer):
    await asyncio.sleep(0.5)
    if "crash" in case.conversation[-1].content:
        os._exit(1)
    await asyncio.sleep(0.5)
    await raises(case, replayer)
"""


@pytest.fixture
def faulty(tmp_path):
    """The environment of an installed package that offers the detectors above."""
    (tmp_path / "faulty.py").write_text(FAULTY)
    (info := tmp_path / "faulty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    offered = [f"{name} = faulty:{name}" for name in ("raises", "hangs", "spins", "crashes")]
    (info / "entry_points.txt").write_text("\n".join(["[saidwhy.detectors]", *offered]))
    return importing_from(tmp_path)


@pytest.mark.logs_failure("the detector raises")
def test_a_detector_that_raises_or_never_returns_costs_only_its_own_finding(tmp_path, faulty):
    settings = {"detectors": "raises,hangs,spins,step_check", "detector_timeout": 3}
    with Provider() as provider, Serving(tmp_path, provider.url, env=faulty, **settings) as serving:
        serving.chat(QUESTION + "spin")
        with Load(serving):
            audit = serving.audits(1)[-1]
        assert [f["reason"] for f in audit["findings"]][:3] == ["detector_error", *["detector_timeout"] * 2]
        assert audit["findings"][3]["verdict"] == "not_applicable"
        assert "ValueError" in serving.log and "Vienna" not in serving.log


@pytest.mark.logs_failure("the detector crashes")
def test_a_job_that_keeps_crashing_the_auditor_is_set_aside_and_its_neighbours_are_not(tmp_path, faulty):
    with Provider() as provider, Serving(tmp_path, provider.url, env=faulty, detectors="crashes") as serving:
        serving.chat("crash")
        with Load(serving) as load:
            load.more(2)
            eventually(lambda: outcomes([serving], outcome="set_aside"))
        eventually(lambda: outcomes([serving]) == len(load.results) + 1)
        assert outcomes([serving], outcome="audited") == len(load.sampled)
        assert serving.metric("saidwhy_restarts_total", process="auditor") == 3


SHIFTED_CLOCK = """
import os, pathlib, time
real, offset = time.time, pathlib.Path(__file__).with_name("offset")
time.time = lambda: real() + float(os.readlink(offset))
"""


def test_midnight_and_a_clock_jump(tmp_path):
    def shift(hours):
        (tmp_path / "next").symlink_to(str(hours * 3600))
        (tmp_path / "next").replace(tmp_path / "offset")

    shift(0)
    settings = {"env": site(tmp_path, SHIFTED_CLOCK), "daily_tokens": 20_000, **ONE}
    with Provider() as provider, Serving(tmp_path, provider.url, **settings) as serving:
        with Load(serving) as load:
            for hours in (24, -24, 0):
                before = len(provider.replays)
                shift(hours)
                eventually(lambda before=before: len(provider.replays) > before + 3)
        settle(load, serving)
        days = open_store(Settings(data_dir=serving.data_dir)).ledger.history(date.min)
        assert len({day.day for day in days}) >= 2 and max(day.tokens for day in days) <= 20_000
