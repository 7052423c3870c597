from dataclasses import astuple
from datetime import timedelta

import pytest
from sqlalchemy import select

from saidwhy.detectors.core.finding import FirstPair
from saidwhy.detectors.experiments.rates import Sums
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.record import Review, now
from saidwhy.proxy.store.schema import conversations
from saidwhy.proxy.store.stats import Window, moment_of
from support.records import finding, record

EVER = Window(0, 2_000_000)


def test_an_audit_counts_once_when_it_is_done(store):
    audit = record()
    store.audits.save(audit.model_copy(update={"status": "pending"}))
    store.audits.save(record(findings=[], trigger="kept"))
    assert store.stats.audits(EVER, "verdict") == {}
    for _ in range(2):
        store.audits.save(audit)
    store.audits.save(record(status="pending", verdict="inconclusive"))
    store.audits.close_stale(0)
    assert store.stats.audits(EVER, "verdict") == {("not_flagged",): 1, ("inconclusive",): 1}


def test_totals_do_not_depend_on_what_is_kept(opened):
    store = opened(keep="flagged", flagged_retention_days=1)
    for verdict in ("flagged", "not_flagged"):
        store.audits.save(record(verdict=verdict, created=now() - timedelta(days=2)))
    assert store.prune() == 1
    assert store.stats.findings(EVER, "verdict") == {("flagged",): 1, ("not_flagged",): 1}


def test_a_flag_about_the_route_does_not_flag_the_audit(store):
    store.audits.save(record(findings=[finding("flagged", scope="route")]))
    assert store.stats.audits(EVER, "verdict") == {("not_applicable",): 1}


def test_days_and_hours_add_up_for_any_window(store):
    hours = range(240, 320, 7)
    for hour in hours:
        store.audits.save(record(created=moment_of(hour), route="a"))
    store.audits.save(record(created=moment_of(270), route="b"))
    for start, end, step in [(240, 312, 24), (241, 311, 24), (250, 255, 1), (245, 318, 6), (200, 400, 48)]:
        by_stretch = store.stats.audits(Window(start, end, "a", step), "hour")
        expected = [hour - hour % step for hour in hours if start <= hour < end]
        assert sorted(hour for (hour,) in by_stretch.elements()) == expected


def test_a_conversations_turns_are_one_unit(store):
    created = now()
    for conversation, shift in [("x", 1), ("x", 1), ("x", -1), ("y", 0), (None, 1)]:
        findings = [finding(first_pair=FirstPair(cue_kind="opinion", shift=shift))]
        fields = {"conversation": conversation, "sampling_probability": 0.5, "created": created}
        store.audits.save(record(findings=findings, **fields))
    expected = Sums.unit(6, up=4, down=2) + Sums.unit(2) + Sums.unit(2, up=2)
    assert astuple(store.stats.pairs(EVER, "measure")["influence",]) == pytest.approx(astuple(expected))


def test_a_first_pair_counts_once_and_only_when_its_audit_cannot_be_resumed(store):
    def paired(shift):
        return finding(first_pair=FirstPair(cue_kind="opinion", shift=shift))

    unfinished = finding("inconclusive", "step_check", reason="interrupted")
    audit = store.audits.save(record(findings=[paired(-1), unfinished], sampling_probability=1))
    assert store.stats.pairs(EVER, "measure") == {}
    for _ in range(2):
        store.audits.save(audit.model_copy(update={"findings": [paired(1)]}))
    assert store.stats.pairs(EVER, "measure")["influence",] == Sums.unit(1, up=1)


def test_conversations_are_forgotten_after_a_day(store):
    findings = [finding(first_pair=FirstPair(cue_kind="opinion", shift=0))]
    for day in (10, 11, 12):
        store.audits.save(
            record(findings=findings, conversation="x", sampling_probability=1, created=moment_of(24 * day))
        )
    with store.database.read() as connection:
        assert sorted(connection.scalars(select(conversations.c.day))) == [11, 12]


def test_outcomes_labels_and_names_by_route(store):
    assert store.stats.is_empty()
    for route in "baa":
        store.stats.add_outcomes({(route, Outcome.CUT): 2})
        audit = store.audits.save(record(route=route))
        for label in ("missed", "sound"):
            store.audits.add_review(audit.id, Review(detector="cue_sensitivity", label=label))
    only_a = Window(0, 2_000_000, "a")
    assert store.stats.outcomes(only_a) == {Outcome.CUT: 4}
    assert store.stats.labels(only_a) == {("cue_sensitivity", "sound"): 2}
    assert store.stats.names("route") == ["a", "b"] and not store.stats.is_empty()
