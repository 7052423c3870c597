import subprocess
import time
from functools import cache
from random import Random
from typing import get_args

import pytest
from prometheus_client.parser import text_string_to_metric_families

from saidwhy.detectors.core.finding import REASONS, FirstPair, Verdict
from saidwhy.detectors.registry import BUILT_IN
from saidwhy.proxy.budget.pace import Pace
from saidwhy.proxy.exchange import Latencies, Outcome, TrafficReport
from saidwhy.proxy.store.ledger import Amount, Cap, Wanted
from saidwhy.proxy.store.problems import Arrival
from saidwhy.proxy.telemetry.metrics import Metrics
from support.needs import program
from support.records import finding, record


@pytest.fixture
def metrics():
    return Metrics(["default"], BUILT_IN)


@cache
def parsed(page):
    return list(text_string_to_metric_families(page.decode()))


def families(metrics):
    return parsed(metrics.render())


def samples(metrics):
    return [sample for family in families(metrics) for sample in family.samples]


def values(metrics, name, **labels):
    named = (one for one in samples(metrics) if one.name == f"saidwhy_{name}")
    return [one.value for one in named if labels.items() <= one.labels.items()]


def total(metrics, name, **labels):
    return sum(values(metrics, name, **labels))


def audit(metrics, *findings, probability=0.5, **fields):
    metrics.audit(record(findings=list(findings), sampling_probability=probability, **fields), lag=1)


def paired(shift, credited=None, detector="cue_sensitivity", kind="suggestion"):
    return finding(detector=detector, first_pair=FirstPair(cue_kind=kind, shift=shift, credited=credited))


def test_every_family_is_declared_before_it_counts(metrics):
    declared = {family.name for family in families(metrics)}
    audit(metrics, paired(1), finding(detector="chain_reliance", score=0.5))
    metrics.spend("default", "m", "replay", 1, 1, 0.1)
    metrics.budget([pace("all", 10, 10)])
    metrics.yielded("default", "no_room", 1)
    metrics.problems.set({}, [Arrival("default", "d", "id", False, 1)])
    assert {family.name for family in families(metrics) if family.samples} == declared
    assert {"saidwhy_requests", "saidwhy_findings", "saidwhy_replay_tokens"} <= declared


def test_promtool_finds_no_fault(metrics):
    audit(metrics, paired(1))
    subprocess.run([program("promtool"), "check", "metrics"], input=metrics.render(), check=True)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("requests_total", {"status": "502"}),
        ("request_errors_total", {"kind": "unreachable"}),
        ("outcomes_total", {"outcome": "queue_full", "sampled": "true"}),
        ("sampled_findings_total", {"detector": "cue_sensitivity", "verdict": "flagged"}),
        ("coverage_total", {"detector": "step_check", "result": "inconclusive"}),
        ("inconclusive_total", {"reason": "budget_exhausted"}),
        ("false_flags_allowed_total", {}),
    ],
)
def test_what_alerts_read_starts_at_zero_on_a_new_route(metrics, name, labels):
    metrics.declare(["added"])
    assert values(metrics, name, route="added", **labels) == [0]


def test_reports_of_several_forwarders_add_up(metrics):
    latencies = Latencies(seconds=700.0)
    latencies.counts[0] = latencies.counts[-1] = 1
    report = TrafficReport(
        requests={("default", 200): 2, ("default", 277): 1},
        errors={("default", "cut"): 1},
        outcomes={("default", Outcome.NOT_SAMPLED): 3},
        duration={"default": latencies},
        open_streams=4,
    )
    for forwarder in (0, 1, 1):
        metrics.traffic(forwarder, report)
    metrics.declare(["default"])
    assert values(metrics, "requests_total", status="200") == [6]
    assert values(metrics, "requests_total", status="2xx") == [3]
    assert total(metrics, "request_errors_total") == 3
    assert total(metrics, "outcomes_total", sampled="false") == 9
    assert values(metrics, "request_duration_seconds_bucket") == [3] * 17 + [6]
    assert values(metrics, "request_duration_seconds_sum") == [2100]
    assert values(metrics, "open_streams") == [8]
    metrics.traffic(1, TrafficReport())
    assert values(metrics, "open_streams") == [4]


def test_invented_names_leave_few_series_and_the_counts_add_up(metrics):
    random = Random(0)
    for number in range(3000):
        model = f"invented-{number}"
        findings = [
            finding(
                random.choice(get_args(Verdict)),
                detector,
                reason=random.choice([*REASONS, f"reason-{number}"]),
                score=0.5,
                first_pair=FirstPair(cue_kind=f"kind-{random.randrange(12)}", shift=1, credited=True),
            )
            for detector in BUILT_IN
        ]
        audit(metrics, *findings, model=model)
        for purpose in ("replay", "judge"):
            metrics.spend("default", model, purpose, 3, 4, 0.5)
        metrics.traffic(0, TrafficReport(requests={("default", 100 + number % 900): 1}))
    assert len(samples(metrics)) < 2500
    assert total(metrics, "findings_total") == total(metrics, "coverage_total") == 3000 * len(BUILT_IN)
    assert total(metrics, "inconclusive_total") == total(metrics, "findings_total", verdict="inconclusive")
    assert total(metrics, "cue_weight_total") == 6000 * len(BUILT_IN)
    assert total(metrics, "cue_weight_total", detector="cue_sensitivity") == 6000  # Never folded together.
    assert total(metrics, "replay_tokens_total") == 42_000
    assert total(metrics, "replay_dollars_total") == total(metrics, "requests_total") == 3000


def test_a_flooded_route_leaves_another_its_model_names(metrics):
    for number in range(100):
        audit(metrics, finding(), model=f"invented-{number}")
    audit(metrics, finding(), route="calm", model="real")
    assert total(metrics, "findings_total", route="calm", model="real") == 1


@pytest.mark.parametrize("model", ['a"}\n\\', "half \ud83d", "x" * 100_000, ""], ids=range(4))
def test_no_model_name_breaks_the_scrape(metrics, model):
    metrics.audit(record().model_copy(update={"model": model}), lag=0)
    assert total(metrics, "findings_total") == 1
    assert len(metrics.render()) < 30_000


def test_first_pairs_are_weighted_and_planted_cues_kept_apart(metrics):
    audit(metrics, paired(1, credited=True), probability=0.1)
    audit(metrics, paired(1, credited=False), probability=0.5)
    audit(metrics, paired(1), probability=1)
    audit(metrics, paired(-1), paired(1, detector="cue_susceptibility"), probability=0.25)
    expected = {"weight": 17, "weight_squared": 121, "toward": 13, "away": 4, "read": 12, "credited": 10}
    assert {
        name: total(metrics, f"cue_{name}_total", detector="cue_sensitivity") for name in expected
    } == expected
    assert total(metrics, "cue_toward_total", detector="cue_susceptibility") == 4


@pytest.mark.parametrize("trigger", ["forced", "on_demand", "file"])
def test_an_audit_that_was_asked_for_is_counted_but_is_no_sample(metrics, trigger):
    audit(metrics, paired(1), finding("flagged", "chain_reliance", score=1), trigger=trigger)
    assert total(metrics, "findings_total") == 2
    for name in ("sampled_findings", "cue_weight", "chain_weight"):
        assert total(metrics, f"{name}_total") == 0


def test_a_long_conversation_is_one_unit(metrics):
    for conversation in ["long"] * 20 + ["short"]:
        audit(metrics, paired(1), probability=1, conversation=conversation)
    assert total(metrics, "sampled_findings_total") == 2
    assert total(metrics, "cue_weight_total") == 21
    assert total(metrics, "cue_weight_squared_total") == 20**2 + 1


def test_a_conversation_counts_again_after_an_hour(metrics, monkeypatch):
    audit(metrics, finding(), conversation="long")
    later = time.monotonic() + 3601
    monkeypatch.setattr(time, "monotonic", lambda: later)
    audit(metrics, finding(), conversation="long")
    assert total(metrics, "sampled_findings_total") == 2


def test_a_models_first_flag_rises_from_zero(metrics):
    audit(metrics, finding("not_flagged"))
    assert values(metrics, "findings_total", verdict="flagged") == [0]


def test_invented_reasons_cannot_hide_the_one_that_an_alert_reads(metrics):
    for reason in (*(f"invented-{number}" for number in range(100)), "budget_exhausted"):
        audit(metrics, finding("inconclusive", reason=reason))
    assert values(metrics, "inconclusive_total", reason="budget_exhausted") == [1]


def test_withheld_findings_are_told_from_failures(metrics):
    for reason in ("budget_throttled", "budget_exhausted", "replays_paused", "dry_run", "replay_failed"):
        audit(metrics, finding("inconclusive", reason=reason))
    assert total(metrics, "findings_total", verdict="inconclusive") == 5
    assert total(metrics, "coverage_total", result="withheld") == 4
    assert total(metrics, "coverage_total", result="inconclusive") == 1
    assert total(metrics, "sampled_findings_total") == 0


def test_placebo_checks_add_up_the_bounds_of_their_own_rules(metrics):
    for bound in (None, 0.039):  # With none recorded, it is the default rule's.
        audit(metrics, finding(detector="placebo_check", evidence={"bound": bound}))
    assert total(metrics, "false_flags_allowed_total") == pytest.approx(0.0024 + 0.039)


def test_chain_reliance_gives_a_weighted_score(metrics):
    for score, probability in ((1.0, 0.25), (0.0, 1), (None, 1)):
        audit(metrics, finding(detector="chain_reliance", score=score), probability=probability)
    assert total(metrics, "chain_score_total") / total(metrics, "chain_weight_total") == 0.8


def pace(scope, tokens=None, dollars=None, wanted=0):
    return Pace(Cap(scope, tokens, dollars), Amount(105, 0.5), {Wanted(scope, 5, "lead"): Amount(wanted)}, 5)


@pytest.mark.parametrize("reloaded", [[pace("route:a")], []], ids=["lifted", "route removed"])
def test_a_cap_that_is_gone_leaves_no_series_to_alert_on(metrics, reloaded):
    metrics.budget([pace("all", 1000, 2.0), pace("route:a", 100, wanted=300)])
    assert values(metrics, "budget_left_tokens") == [895, 0]
    assert values(metrics, "budget_enough_tokens") == [1000, 6000]
    metrics.budget([pace("all", 1000, 2.0), *reloaded])
    assert (values(metrics, "budget_cap_tokens"), values(metrics, "budget_left_tokens")) == ([1000], [895])
    assert values(metrics, "budget_left_dollars") == [1.5]
