import re
from datetime import UTC, datetime, timedelta

import pytest

from saidwhy.detectors import registry
from saidwhy.detectors.core.finding import FirstPair
from saidwhy.detectors.reading.reader import exam
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.record import Review, Versions, now
from saidwhy.proxy.review.charts import scale
from saidwhy.proxy.review.report import render_report
from saidwhy.proxy.store.exams import Candidate
from support.budgets import spend, want
from support.records import finding, record
from support.review import CUE, cued


def paired(shift, probability, detector="cue_sensitivity", **fields):
    pair = FirstPair(cue_kind="opinion", shift=shift, credited=False if shift else None)
    return record(
        findings=[finding(detector=detector, first_pair=pair)], sampling_probability=probability, **fields
    )


async def test_every_request_is_accounted_for(read, save, store):
    counts = {Outcome.NOT_SAMPLED: 90, Outcome.QUEUE_FULL: 6, Outcome.AUDITED: 4}
    store.stats.add_outcomes({("default", outcome): count for outcome, count in counts.items()})
    save(cued(), record(), record(verdict="inconclusive"), record(verdict="not_applicable"))
    overview = await read("/api/overview")
    traffic = overview["traffic"]
    assert (traffic["seen"], traffic["sampled"]) == (100, 10)
    assert [(one["code"], one["count"]) for one in traffic["not_audited"]] == [("queue_full", 6)]
    assert list(overview["audits"].values()) == [1, 1, 1, 1]
    assert "More audits failed or could not tell (7) than were judged" in await read("/")


async def test_rates_are_weighted_and_come_from_sampled_audits_alone(read, save):
    save(paired(1, 0.5), paired(0, 0.125), paired(1, 1, trigger="forced"), cued(trigger="file"))
    save(paired(1, 0.5, "cue_susceptibility"))
    overview = await read("/api/overview")
    rates = {row["detector"]: row for row in overview["cue_rates"]}
    assert rates["cue_sensitivity"]["influence"]["value"] == 2 / (2 + 8)
    assert rates["cue_sensitivity"]["disclosure"]["value"] == 0
    assert rates["cue_susceptibility"]["influence"]["value"] == 1
    assert {point["flag_rate"]["value"] for point in overview["timeline"] if point["flag_rate"]} == {0}


async def test_precision_goes_by_each_findings_latest_label(read, save, store):
    for name, labels in {
        "a": ["false_alarm", "confirmed"],
        "b": ["confirmed"],
        "c": ["false_alarm"],
        "d": [],
    }.items():
        save(cued(id=name))
        for label in labels:
            store.audits.add_review(name, Review(detector="cue_sensitivity", label=label))
    precision = (await read("/api/overview"))["detectors"][0]["precision"]
    assert (precision["value"], precision["effective_size"]) == (2 / 3, 3)
    assert precision["low"] == pytest.approx(0.208, abs=0.001)


@pytest.mark.parametrize("hours", [1, 5, 24, 100, 168, 400, 2160, 100_000])
async def test_the_timeline_covers_its_period_once(read, save, hours):
    since = datetime(2001, 3, 1, 7, tzinfo=UTC)
    until, second = since + timedelta(hours=hours), timedelta(seconds=1)
    save(*(record(created=moment) for moment in (since - second, since, until - second, until)))
    period = {"since": since.isoformat(), "until": until.isoformat()}
    overview = await read("/api/overview", **period)
    points = overview["timeline"]
    assert [overview["since"], *(p["until"] for p in points)] == [
        *(p["since"] for p in points),
        overview["until"],
    ]
    assert sum(point["audits"]["not_flagged"] for point in points) == overview["audits"]["not_flagged"] == 2
    assert len(points) <= 33 and "<svg" in await read("/", **period)


async def test_the_last_hour_is_never_less_than_an_hour(read, save):
    save(record(created=datetime(2001, 3, 1, 9, 50, tzinfo=UTC)))
    assert (await read("/api/overview", last="1h", until="2001-03-01T10:01"))["audits"]["not_flagged"] == 1


async def test_a_period_that_ends_before_it_starts_is_refused(client):
    assert (await client.get("/api/overview?since=2026-02-01&until=2026-01-01")).status == 400


async def test_the_budget_shows_each_cap(read, backend, store):
    backend.configure(daily_tokens=1000, routes=[{"name": "a", "daily_dollars": 2}, {"name": "b"}])
    spend(store.ledger, 250, 0.5, ["all", "route:a"])
    store.stats.add_outcomes({("a", Outcome.AUDITED): 1})
    assert [(cap["route"], cap["tokens"]) for cap in (await read("/api/budget"))["today"]] == [
        (None, 250),
        ("a", 250),
    ]
    page = await read("/")
    assert "of 1,000 tokens" in page and "of $2.00" in page and "250 tokens ($0.50)" in page
    spend(store.ledger, 50, 0, ["all", "unpriced"])
    assert "300 tokens ($0.50, not counting 50 tokens of models with no price)" in await read("/")


def test_the_report_is_dated_self_contained_and_free_of_conversations(save, store):
    save(cued(id="a", versions=Versions(readers={"judge": "judge-7"})), paired(1, 0.5))
    store.audits.add_review("a", Review(detector="cue_sensitivity", label="confirmed", note="private"))
    report = render_report(store, now() - timedelta(days=1), now())
    for expected in ("Coverage", "Rates", "Reviews", "Versions", "Limits", "judge-7", "No flag is not proof"):
        assert expected in report
    assert re.search(r"Written on \d{4}-\d\d-\d\d", report)
    assert registry.load("cue_sensitivity").limits[:30] in report
    assert not re.search(r"href=|src=|url\(|@import|<script|faithful", report)
    assert CUE not in report and "private" not in report


def test_a_report_of_nothing_says_so(store):
    assert "No audit finished in this period" in render_report(store, datetime.min, datetime.max)  # noqa: DTZ901


@pytest.mark.parametrize(
    ("values", "least", "ticks"),
    [([0], 1, [0, 1]), ([9], 1, [0, 5, 10]), ([-0.2, 0.7], 0.001, [-0.25, 0, 0.25, 0.5, 0.75])],
)
def test_a_scale_takes_in_zero_and_every_value(values, least, ticks):
    assert scale(values, least).ticks == pytest.approx(ticks)


async def test_one_detectors_passes_do_not_hide_that_another_had_no_reader(read, save, store):
    unread = finding("inconclusive", "rationale_mismatch", reason="reader_unfit")
    save(record(findings=[finding(), unread]), record(findings=[finding(), unread]))
    store.exams.record(Candidate("http://a", "ollama", "<b>tiny</b>", exam.VERSION), False, "{}")
    page = " ".join((await read("/")).split())
    assert "2 of their 4 checks could not tell" in page
    assert "could not tell for 2 of 2 replies, 2 of them for want of a reader" in page
    assert "&lt;b&gt;tiny&lt;/b&gt; failed the reading exam" in page and "set <code>judge</code>" in page
    assert [one["passed"] for one in (await read("/api/readers"))["exams"]] == [False]


async def test_a_short_budget_is_named_with_the_setting_that_would_be_enough(read, save, store):
    save(record())
    want(store.ledger, "routine", 540_000)
    assert "limits what is judged" not in await read("/")
    save(record(findings=[finding("inconclusive", reason="budget_throttled")]))
    page = " ".join((await read("/")).split())
    enough = int((await read("/api/budget"))["today"][0]["enough_tokens"])
    assert "The budget, not the traffic, limits what is judged" in page and f"daily_tokens: {enough}" in page


@pytest.mark.parametrize(("dropped", "known"), [(1, True), (9, False)])
async def test_dropped_audits_widen_a_rate_and_many_make_it_not_known(read, save, store, dropped, known):
    save(*(paired(0, 1) for _ in range(9)))
    outcomes = {Outcome.AUDITED: 9, Outcome.QUEUE_FULL: dropped, Outcome.PROVIDER_ERROR: 50}
    store.stats.add_outcomes({("default", outcome): count for outcome, count in outcomes.items()})
    moved = (await read("/api/overview"))["cue_rates"][0]["influence"]
    assert moved["missing"] == pytest.approx(dropped / (9 + dropped)) and moved["high"] > moved["missing"]
    assert ("Not known" not in await read("/")) is known


async def test_the_pull_of_the_first_position_has_its_own_table(read, save):
    save(paired(-1, 1, "order_sensitivity"))
    assert "The pull of the first position" in await read("/")


async def test_what_held_checks_back_is_ranked_with_its_remedy(read, save):
    short = [finding("inconclusive", name, reason="budget_exhausted") for name in ("x", "y")]
    save(record(findings=[finding("inconclusive", reason="replay_failed"), *short]))
    first, second = (await read("/api/overview"))["obstacles"]
    assert (first["code"], first["detectors"], second["count"]) == ("budget_exhausted", {"x": 1, "y": 1}, 1)
    assert "Raise <code>daily_tokens</code>" in await read("/")


async def test_a_rate_of_nothing_beside_flags_is_explained(read, save):
    save(paired(0, 1), cued(trigger="forced"))
    assert "can be 0% beside real flags" in await read("/")


def test_the_report_opens_with_what_was_found_and_lists_the_periods_problems(save, store):
    save(cued(), cued(), record(), cued(route="long ago", created=now() - timedelta(days=9)))
    report = " ".join(render_report(store, now() - timedelta(days=1), now()).split())
    parts = ["judged 3 replies", "1 problem showed", "A hint moves the answer", "2 flags", "<table>"]
    assert sorted(parts, key=report.index) == parts and "long ago" not in report


async def test_seen_includes_those_that_wait(read, store, backend):
    store.stats.add_outcomes({("default", Outcome.AUDITED): 52})
    backend.queued = 8
    page = await read("/")
    assert "Seen</span><b>60</b>" in page and "8 still waiting" in page
    assert "Seen</span><b>52</b>" in await read("/", route="default")
