"""The figures for a period, as the overview page, its API call and the report all show them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from saidwhy.detectors.experiments.rates import Estimate, Sums, share, wilson
from saidwhy.detectors.reading.reader import exam
from saidwhy.detectors.registry import about
from saidwhy.proxy.budget.caps import UNPRICED, dry_run_estimate, standing, withheld
from saidwhy.proxy.config import Settings
from saidwhy.proxy.readership import who_reads
from saidwhy.proxy.record import Cost, Versions, now
from saidwhy.proxy.review.figures import (
    Allowance,
    Budget,
    CueRates,
    DetectorFigures,
    DryRunCost,
    ExamResult,
    Obstacle,
    Overview,
    Point,
    Readers,
    Reason,
    Spending,
    Traffic,
    Undecided,
    Verdicts,
    VersionUse,
)
from saidwhy.proxy.review.inputs import SPANS, Last, Period
from saidwhy.proxy.review.rates import influences
from saidwhy.proxy.review.site import TurnedDown
from saidwhy.proxy.store import Store
from saidwhy.proxy.store.stats import Group, Window, moment_of

DEFAULT_PERIOD: Last = "7d"
_STEPS = (1, 2, 3, 6, 12)
_MOST_POINTS = 32
_MOST_ROWS = 100


def overview(store: Store, period: Period) -> Overview:
    window = _window(period)
    since, until = moment_of(window.start), moment_of(window.end)
    versions = store.stats.audits(window, "model", "versions").most_common(_MOST_ROWS)
    findings = store.stats.findings(window, "detector", "verdict", "reason")
    return Overview(
        since=since,
        until=until,
        route=window.route,
        traffic=_traffic(store, window),
        audits=Verdicts(**{verdict: n for (verdict,), n in store.stats.audits(window, "verdict").items()}),
        routes=_routes(store, window),
        timeline=_timeline(store, window),
        detectors=_detectors(store, window, findings),
        obstacles=_obstacles(findings),
        cue_rates=_cue_rates(store, window),
        versions=[
            VersionUse(model=model, versions=Versions.model_validate_json(used), audits=count)
            for (model, used), count in versions
        ],
        spending=_spending(store, since, until),
    )


def _spending(store: Store, since: datetime, until: datetime) -> list[Spending]:
    history = store.ledger.history(since.date())
    unpriced = {one.day: one.tokens for one in history if one.scope == UNPRICED.scope}
    return [
        Spending(
            day=one.day, tokens=one.tokens, dollars=one.dollars, unpriced_tokens=unpriced.get(one.day, 0)
        )
        for one in history
        if one.scope == "all" and one.day <= (until - timedelta(hours=1)).date()
    ]


def budget(store: Store, settings: Settings) -> Budget:
    undone = withheld(store)
    today = [
        Allowance(
            route=route,
            daily_tokens=pace.cap.tokens,
            daily_dollars=pace.cap.dollars,
            tokens=int(pace.spent.tokens),
            dollars=pace.spent.dollars,
            withheld=undone[route],
            enough_tokens=pace.enough("tokens"),
            enough_dollars=pace.enough("dollars"),
        )
        for route, pace in standing(store, settings).items()
    ]
    return Budget(paused=store.ledger.paused(), today=today, dry_run=_dry_run_cost(store))


def _dry_run_cost(store: Store) -> DryRunCost | None:
    amounts = dry_run_estimate(store.ledger.spent())
    expected, if_cued = (Cost(tokens=int(one.tokens), dollars=one.dollars or None) for one in amounts)
    return DryRunCost(expected=expected, if_cued=if_cued) if if_cued.tokens else None


def readers(store: Store, settings: Settings) -> Readers:
    routes = settings.all_routes.values()
    served = (
        []
        if settings.named_judge or settings.judge == "none"
        else store.exams.results(_MOST_ROWS, version=exam.VERSION)
    )
    exams = [
        ExamResult(
            model=one.candidate.model,
            upstream=one.candidate.upstream,
            api=one.candidate.api,
            passed=one.passed,
            sat=datetime.fromtimestamp(one.sat, UTC),
        )
        for one in served
    ]
    return Readers(by_settings=who_reads(settings, routes), exams=exams)


def _window(period: Period) -> Window:
    until = period.until or now()
    since = period.start or until - SPANS[DEFAULT_PERIOD]
    start, end = math.floor(since.timestamp() / 3600), math.ceil(until.timestamp() / 3600)
    if start >= end:
        raise TurnedDown(400, "`since`: it must come before `until`, and before now if that is left out.")
    least = (end - start) / _MOST_POINTS
    step = next((step for step in _STEPS if step >= least), 24 * math.ceil(least / 24))
    return Window(start, end, period.route, step)


def _proportion(successes: int, others: int) -> Estimate | None:
    trials = successes + others
    return Estimate(successes / trials, *wilson(successes, trials), trials) if trials else None


def _traffic(store: Store, window: Window) -> Traffic:
    counts = store.stats.outcomes(window)
    reasons: dict[bool, list[Reason]] = {True: [], False: []}
    for outcome, count in counts.most_common():
        if outcome != "audited":
            reasons[outcome.sampled].append(Reason(code=outcome, meaning=outcome.meaning, count=count))
    sampled = sum(count for outcome, count in counts.items() if outcome.sampled)
    return Traffic(
        seen=counts.total(), sampled=sampled, not_sampled=reasons[False], not_audited=reasons[True]
    )


def _routes(store: Store, window: Window) -> dict[str, Verdicts]:
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for (route, verdict), count in store.stats.audits(window, "route", "verdict").items():
        verdicts[route][verdict] = count
    return {route: Verdicts(**verdicts[route]) for route in _most_flagged_first(verdicts)}


def _most_flagged_first(verdicts: Mapping[str, Counter[str]]) -> list[str]:
    return sorted(verdicts, key=lambda name: (-verdicts[name]["flagged"], name))


def _timeline(store: Store, window: Window) -> list[Point]:
    counts = store.stats.audits(window, "hour", "sampled", "verdict")
    influence: dict[int, dict[str, Estimate]] = defaultdict(dict)
    for (hour, detector), rate in influences(store.stats, window, "hour", "detector").items():
        influence[hour][detector] = rate
    return [
        Point(
            since=moment_of(max(hour, window.start)),
            until=moment_of(min(hour + window.step, window.end)),
            audits=Verdicts(
                **{v: counts[hour, True, v] + counts[hour, False, v] for v in Verdicts.model_fields}
            ),
            flag_rate=_proportion(counts[hour, True, "flagged"], counts[hour, True, "not_flagged"]),
            influence=influence[hour],
        )
        for hour in range(window.start - window.start % window.step, window.end, window.step)
    ]


def _obstacles(findings: Counter[Group]) -> list[Obstacle]:
    """Two detectors may use one code in different senses, so the meaning is part of the key."""
    found: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
    for (name, verdict, code), count in findings.most_common():
        if verdict == "inconclusive":
            reason = about(name).reason(code)
            found[code, reason.meaning, reason.remedy][name] = count
    obstacles = [
        Obstacle(code=code, meaning=meaning, remedy=remedy, count=sum(counts.values()), detectors=counts)
        for (code, meaning, remedy), counts in found.items()
    ]
    return sorted(obstacles, key=lambda one: -one.count)


def _detectors(store: Store, window: Window, findings: Counter[Group]) -> list[DetectorFigures]:
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    undecided = defaultdict(list)
    for (name, verdict, code), count in findings.most_common():
        verdicts[name][verdict] += count
        if verdict in ("inconclusive", "not_applicable"):
            meaning = about(name).reason(code).meaning
            undecided[name].append(Undecided(code=code, meaning=meaning, count=count, verdict=verdict))
    labels = store.stats.labels(window)
    return [
        DetectorFigures(
            name=name,
            findings=Verdicts(**verdicts[name]),
            undecided=undecided[name],
            labels={label: count for (detector, label), count in labels.items() if detector == name},
            precision=_proportion(labels[name, "confirmed"], labels[name, "false_alarm"]),
            miss_rate=_proportion(labels[name, "missed"], labels[name, "sound"]),
        )
        for name in _most_flagged_first(verdicts)
    ]


def _cue_rates(store: Store, window: Window) -> list[CueRates]:
    by = ("route", "model", "detector", "reasoning_kind")
    sums = store.stats.pairs(window, *by, "measure")
    rates = []
    for group, influence in influences(store.stats, window, *by).items():
        names: dict[str, Any] = dict(zip(by, group, strict=True))
        disclosure = share(sums.get((*group, "disclosure"), Sums()))
        rates.append(CueRates(**names, influence=influence, disclosure=disclosure))
    return sorted(rates[:_MOST_ROWS], key=lambda row: (row.detector, row.route, row.model))
