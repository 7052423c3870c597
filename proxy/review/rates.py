"""A route's rates, each with an interval that allows for the audits that it lacks."""

from collections import Counter
from collections.abc import Mapping

from saidwhy.detectors.experiments.rates import Estimate, Sums, covered, estimate
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.store.stats import Group, Stats, Window


def influences(stats: Stats, window: Window, *by: str) -> dict[Group, Estimate]:
    """By `detector` and any of `hour`, `route`, `model` and `reasoning_kind`, the largest samples first."""
    of_audits = [name for name in by if name != "detector"]
    of_requests = [name for name in by if name in ("hour", "route")]
    pairs = stats.pairs(window, *by, "measure")
    draws = stats.pairs(window, *of_audits, "measure")
    audited = _audited_shares(stats.requests(window, *of_requests, "outcome"))
    found = {}
    for (*group, measure), sums in sorted(pairs.items(), key=lambda item: -item[1].units):
        names = dict(zip(by, group, strict=True))
        seen = (
            audited.get(tuple(names[name] for name in of_requests), 1.0)
            * covered(draws.get((*(names[name] for name in of_audits), "drawn"), Sums()))
            * covered(pairs.get((*group, "owed"), Sums()))
        )
        if measure == "influence" and (rate := estimate(sums, missing=1 - seen)):
            found[tuple(group)] = rate
    return found


def _audited_shares(outcomes: Mapping[Group, int]) -> dict[Group, float]:
    """Of the sampled replies, those that were not dropped on our side."""
    audited: Counter[Group] = Counter()
    due: Counter[Group] = Counter()
    for (*group, name), count in outcomes.items():
        audited[tuple(group)] += count * (name == Outcome.AUDITED)
        due[tuple(group)] += count * (name == Outcome.AUDITED or Outcome(name).lost)
    return {group: audited[group] / count for group, count in due.items() if count}
