"""The sequential test for "this route flags more than it used to".

Of a detector's N judged findings in the last two weeks, K are flags. A recent window holds n of
the findings and k of the flags. If nothing changed, each flag is in the window with chance n/N,
whatever the route's rate is. Betting that the window's rate is r times the rest multiplies a stake by

    r^k / (1 + (r - 1) n/N)^K

which averages at most 1 on a steady route. So the baseline needs no setting, and a short one
just makes the bet weaker. Each window is a fresh start, so quiet weeks cannot drain the stake.
The evidence is the logarithm of the best stake. Its threshold allows for every window, bet and
detector being looked at all year; `python -m benchmarks.alerts` measures that.

The test runs in Prometheus and not in saidwhy, because a sidecar restarts with the very release
that changes the prompt, and because each replica sees only a part of the audits.
"""

from math import log

BASELINE = "14d"
"""Within Prometheus's default retention."""
WINDOWS = ("10m", "1h", "6h", "1d", "4d")
BETS = (1.5, 4)
THRESHOLD = 12
HOLD = "6h"
"""Evidence that hovers at the threshold opens one ticket, not several."""
INTERVAL = "2m"

_STREAM = "namespace, route, detector"
_FLAGS, _JUDGED = "stream:saidwhy_flags:increase", "stream:saidwhy_judged:increase"
EVIDENCE = "stream:saidwhy_rise_evidence:max"


def _count(matcher: str, window: str) -> str:
    findings = f'saidwhy_sampled_findings_total{{detector!="placebo_check"{matcher}}}'
    return f"sum by ({_STREAM}) (increase({findings}[{window}]))"


def _each(label: str, expressions: dict[str, str]) -> str:
    return "\nor ".join(
        f'label_replace({expression}, "{label}", "{value}", "", "")'
        for value, expression in expressions.items()
    )


def _log_stake(bet: float) -> str:
    with_baseline = "ignoring (window) group_left ()"
    share = f"{_JUDGED}_recent / {with_baseline} ({_JUDGED}_baseline > 0)"
    return (
        f"\n  {log(bet):.6f} * {_FLAGS}_recent"
        f"\n  - ln(1 + {bet - 1} * {share})"
        f"\n  * {with_baseline} {_FLAGS}_baseline"
    )


_FLAGGED = ', verdict="flagged"'
RECORDS = {
    f"{_FLAGS}_baseline": _count(_FLAGGED, BASELINE),
    f"{_JUDGED}_baseline": _count("", BASELINE),
    f"{_FLAGS}_recent": _each("window", {window: _count(_FLAGGED, window) for window in WINDOWS}),
    f"{_JUDGED}_recent": _each("window", {window: _count("", window) for window in WINDOWS}),
    EVIDENCE: f"max by ({_STREAM}) (\n{_each('bet', {str(bet): _log_stake(bet) for bet in BETS})}\n)",
}
"""Recording rules, each of which uses only those before it."""


def inlined(expression: str) -> str:
    """The same query, for a Prometheus that has not loaded the recording rules."""
    for name, meaning in reversed(RECORDS.items()):
        expression = expression.replace(name, f"({meaning})")
    return expression
