"""The alerts. A page means that live traffic is hurt; anything about audits is a ticket.

No rule names a job, and each sums over instances, since a fleet counts requests and audits in
different processes. `namespace` keeps installations apart where the label exists.
"""

from dataclasses import dataclass, field
from typing import Literal

from grafana.source import rise
from grafana.source.panels import LOSSES


@dataclass(frozen=True)
class Alert:
    name: str
    severity: Literal["page", "ticket"]
    summary: str
    expression: str
    wait: str = "0s"
    hold: str = "0s"
    page: str | None = None
    """Where on the review site its evidence is."""

    @property
    def annotations(self) -> dict[str, str]:
        return {"summary": self.summary, "runbook_url": f"docs/runbook.md#{self.name.lower()}"}


@dataclass(frozen=True)
class Group:
    name: str
    interval: str
    alerts: tuple[Alert, ...]
    records: dict[str, str] = field(default_factory=dict)


def _count(counter: str, window: str, matchers: str = "", by: str = "route") -> str:
    series = f"saidwhy_{counter}_total" + (f"{{{matchers}}}" if matchers else "")
    return f"sum by (namespace, {by}) (increase({series}[{window}]))"


def _audited(window: str) -> str:
    return _count("outcomes", window, 'outcome="audited"')


def _coverage(result: str) -> str:
    return _count("coverage", "6h", f'result="{result}"', by="route, detector")


def _queue(detector: str, verdict: str) -> str:
    return f"/audits?route={{{{ $labels.route }}}}&detector={detector}&verdict={verdict}"


def _restarts(process: str, window: str) -> str:
    return f'increase(saidwhy_restarts_total{{process="{process}"}}[{window}])'


def _enough(unit: str) -> str:
    short = f"saidwhy_budget_enough_{unit} > saidwhy_budget_cap_{unit}"
    return f'label_replace({short}, "setting", "daily_{unit}", "", "")'


def _opened(event: str) -> str:
    """Every instance reads the same store, and so exports the same problems."""
    series = f'saidwhy_problem_opened_timestamp_seconds{{event="{event}"}}'
    return f"max by (namespace, route, detector, problem) ({series})"


def _order(name: str) -> str:
    return _count(f"cue_{name}", "7d", 'detector="order_sensitivity"')


_ERRORS = _count("request_errors", "5m")
_SAMPLED = _count("outcomes", "1h", 'sampled="true"')
_DROPPED = _count("outcomes", "1h", f'outcome=~"{LOSSES}"')
_UNPAID = _count("inconclusive", "1h", 'reason="budget_exhausted"')
_UNJUDGED = _count("inconclusive", "6h", 'reason=~"budget_throttled|budget_exhausted"')
_CLAIMS = 'detector="unsupported_claim"'
_FALSE_CLAIMS = _count("sampled_findings", "1d", f'{_CLAIMS}, verdict="flagged"')
_FALSE_FLAGS = _count("sampled_findings", "7d", 'detector="placebo_check", verdict="flagged"')

_TRAFFIC = (
    Alert(
        "SaidwhyDown",
        "page",
        "No instance of {{ $labels.job }} is ready, and it has had traffic lately.",
        "# Workers have no traffic, and one replica of several may come and go.\n"
        f"{_count('requests', '6h', by='job')} > 0\n"
        "unless max by (namespace, job) (saidwhy_ready) == 1",
        wait="2m",
    ),
    Alert(
        "SaidwhyRequestsFailing",
        "page",
        "Over 5% of requests on route {{ $labels.route }} do not reach the provider, or are cut short.",
        "# The provider's own error replies are left out: callers would get those without saidwhy.\n"
        f"{_ERRORS} >= 5\n> 0.05 * {_count('requests', '5m')}",
        wait="5m",
    ),
    Alert(
        "SaidwhyForwarderCrashing",
        "page",
        "A forwarder on {{ $labels.instance }} keeps dying, and its open streams with it.",
        f"{_restarts('forwarder', '15m')} >= 3",
    ),
)

_AUDITS = (
    Alert(
        "SaidwhyAuditsDropped",
        "ticket",
        "Over a fifth of the sampled requests on route {{ $labels.route }} get no audit.",
        f"{_DROPPED} >= 10\n> 0.2 * {_SAMPLED}",
        wait="15m",
        hold="1h",
    ),
    Alert(
        "SaidwhyQueueStalled",
        "ticket",
        "Audits have been waiting for over 15 minutes.",
        "max by (namespace) (saidwhy_queue_oldest_seconds) > 900",
        wait="15m",
        hold="1h",
    ),
    Alert(
        "SaidwhyMostlyInconclusive",
        "ticket",
        "{{ $labels.detector }} cannot judge most of what it tries on route {{ $labels.route }}.",
        "# Findings withheld by the budget, a pause or a dry run are on neither side.\n"
        f"{_coverage('inconclusive')} >= 30\n> {_coverage('judged')}",
        wait="30m",
        hold="6h",
        page=_queue("{{ $labels.detector }}", "inconclusive"),
    ),
    Alert(
        "SaidwhyBudgetGone",
        "ticket",
        "The replay budget for {{ $labels.scope }} is gone.",
        "max by (namespace, scope) (\n"
        "  saidwhy_budget_left_tokens < 0.01 * saidwhy_budget_cap_tokens\n"
        "  or saidwhy_budget_left_dollars < 0.01 * saidwhy_budget_cap_dollars\n)\n"
        "# What is left may be too little for any experiment.\n"
        "or max by (namespace, scope) (label_replace(\n"
        f"  {_UNPAID} >= 10\n  > 0.5 * {_audited('1h')},\n"
        '  "scope", "route:$1", "route", "(.*)"\n))',
        wait="30m",
        hold="1h",
    ),
    Alert(
        "SaidwhyBudgetShort",
        "ticket",
        "The budget for {{ $labels.scope }}, not the traffic, limits what is judged. "
        '`{{ $labels.setting }}: {{ $value | printf "%.12g" }}` would be enough.',
        f"max by (namespace, scope, setting) (\n  {_enough('tokens')}\n  or {_enough('dollars')}\n)\n"
        "# Some route has lost a check for every fifth audit.\n"
        f"and on (namespace) (\n  {_UNJUDGED} >= 3\n  > 0.2 * {_audited('6h')}\n)",
        wait="30m",
        hold="6h",
    ),
    Alert(
        "SaidwhyAuditorFailing",
        "ticket",
        "The auditor on {{ $labels.instance }} is down, or keeps restarting.",
        f"saidwhy_auditor_up == 0\nor sum without (process) ({_restarts('auditor', '1h')}) >= 5",
        wait="15m",
    ),
    Alert(
        "SaidwhyStoreDown",
        "ticket",
        "{{ $labels.job }} cannot use its store.",
        "min by (namespace, job) (saidwhy_store_up) == 0",
        wait="15m",
    ),
    Alert(
        "SaidwhyReloadRefused",
        "ticket",
        "{{ $labels.job }} refused its new settings, and would not start with them.",
        "min by (namespace, job) (saidwhy_config_ok) == 0",
        wait="15m",
    ),
)

_PROBLEMS = (
    Alert(
        "SaidwhyNewProblem",
        "ticket",
        "{{ $labels.detector }} has found a new problem on route {{ $labels.route }}.",
        _opened("new"),
        hold="10m",
        page="/problems/{{ $labels.problem }}",
    ),
    Alert(
        "SaidwhyProblemReopened",
        "ticket",
        "A problem on route {{ $labels.route }} was marked fixed, and has come back.",
        _opened("reopened"),
        hold="10m",
        page="/problems/{{ $labels.problem }}",
    ),
)

_TRENDS = (
    Alert(
        "SaidwhyFlagRateRose",
        "ticket",
        "{{ $labels.detector }} flags more on route {{ $labels.route }} than it used to, beyond chance.",
        f"{rise.EVIDENCE} >= {rise.THRESHOLD}",
        hold=rise.HOLD,
        page=_queue("{{ $labels.detector }}", "flagged"),
    ),
    Alert(
        "SaidwhyClaimsUnsupported",
        "ticket",
        "Agents on route {{ $labels.route }} report work that their tool calls do not bear out.",
        "# A fault that was there from the start shows no rise.\n"
        f"{_FALSE_CLAIMS} >= 3\n> 0.05 * {_count('sampled_findings', '1d', _CLAIMS)}",
        hold="6h",
        page=_queue("unsupported_claim", "flagged"),
    ),
    Alert(
        "SaidwhyVerdictsFollowOrder",
        "ticket",
        "Verdicts on route {{ $labels.route }} follow the candidates' order, by over 10 points.",
        "# The pull of the first position, either way, less three times the most that its error can be.\n"
        f"abs(\n  {_order('toward')}\n  - {_order('away')}\n)\n"
        f"- 3 * sqrt({_order('weight_squared')})\n> 0.1 * {_order('weight')}",
        hold="6h",
        page=_queue("order_sensitivity", "flagged"),
    ),
    Alert(
        "SaidwhyFalseFlagsHigh",
        "ticket",
        "Harmless edits are flagged on route {{ $labels.route }} more often than the stopping rule allows.",
        "# The log of a bet that false flags run at four times their bound. It must pay about 400 to 1.\n"
        f"1.386294 * {_FALSE_FLAGS}\n- 3 * {_count('false_flags_allowed', '7d')}\n>= 6",
        hold="6h",
        page=_queue("placebo_check", "flagged"),
    ),
    Alert(
        "SaidwhyAuditsStopped",
        "ticket",
        "Route {{ $labels.route }} has traffic, but has had no audit for two hours.",
        "# At the route's usual share, this much traffic would have had 15 audits.\n"
        f"{_count('requests', '2h')}\n* {_audited('7d')}\n/ {_count('requests', '7d')} >= 15\n"
        f"unless {_audited('2h')} > 0",
        wait="10m",
    ),
)

GROUPS = (
    Group("saidwhy-traffic", "30s", _TRAFFIC),
    Group("saidwhy-audits", "1m", _AUDITS),
    Group("saidwhy-problems", "1m", _PROBLEMS),
    Group("saidwhy-trends", rise.INTERVAL, _TRENDS, rise.RECORDS),
)
