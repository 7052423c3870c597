"""What the audits found. Each rate has its coverage beside it, and a gap where nothing was judged."""

from grafana.source import rise
from grafana.source.panels import LOSSES, MODEL, ROUTE, board, graph, problems, queue, total
from grafana_foundation_sdk.builders import dashboard, timeseries

from saidwhy.detectors.experiments.rates import MOST_MISSING

_SHARE = "percentunit"
_STREAM, _STREAM_NAME = "route, detector", "{{route}} {{detector}}"
_MODEL, _MODEL_NAME = "route, model", "{{route}} {{model}}"
_DETECTORS = 'detector!~"placebo_check|chain_reliance"'


def faithfulness() -> dashboard.Dashboard:
    rows = {
        "Problems: flags grouped by their cause": _problems(),
        "Flags on sampled audits, all models": _flags(),
        "Flags on all audits, by model": _by_model(),
        "Cues that were really there (cue_sensitivity)": _cues("cue_sensitivity"),
        "Cues that saidwhy planted (cue_susceptibility)": _cues("cue_susceptibility"),
        "What agents say they did (unsupported_claim)": _claims(),
        "Judges and the order of candidates (order_sensitivity)": _order(),
        "Reliance on the chain of thought (chain_reliance)": _chain(),
        "The monitor's own errors (placebo_check)": _placebo(),
    }
    return board("faithfulness", "7d", rows)


def _problems() -> list[timeseries.Panel]:
    opened = f"saidwhy_problem_opened_timestamp_seconds{{{ROUTE}}}"
    return [
        graph(
            "Problems by status",
            "Each is the flags of one route that share a cause. Those that are open await a decision.",
            "short",
            {"{{route}} {{status}}": f"max by (route, status) (saidwhy_problems{{{ROUTE}}}) > 0"},
        ).data_links(problems("?route={route}")),
        graph(
            "New and reopened problems",
            "Each shows for a day, or until somebody decides on it. Its title is on the review site.",
            "short",
            {"{{route}} {{detector}} {{event}}": f"group by (route, detector, problem, event) ({opened})"},
        ).data_links(problems("/{problem}")),
    ]


def _flag_rate(counter: str, matchers: str, by: str) -> str:
    flagged = total(counter, f'{matchers}, verdict="flagged"', by)
    judged = total(counter, f'{matchers}, verdict=~"flagged|not_flagged"', by)
    return f"{flagged} / {judged}"


def _coverage(matchers: str, by: str) -> str:
    judged = total("findings", f'{matchers}, verdict=~"flagged|not_flagged"', by)
    return f"{judged} / {total('findings', matchers, by)}"


def _flags() -> list[timeseries.Panel]:
    chosen = f"{ROUTE}, {_DETECTORS}"
    return [
        graph(
            "Flag rate",
            "Flags among judged findings, over 6 hours. It mixes how often a fault occurs with how well "
            "it is detected, so it is not a rate of unfaithfulness.",
            _SHARE,
            {_STREAM_NAME: _flag_rate("sampled_findings", chosen, _STREAM)},
        ).data_links(queue("route", "detector", verdict="flagged")),
        graph(
            "Coverage",
            "The share of findings that reached a verdict, over 6 hours. Near 0, no rate can be trusted.",
            _SHARE,
            {_STREAM_NAME: _coverage(chosen, _STREAM)},
        ).data_links(queue("route", "detector", verdict="inconclusive")),
        graph(
            "Evidence of a rise",
            f"Against the route's own last two weeks. A ticket opens at {rise.THRESHOLD}. "
            "It needs the recording rules in alerts.yml.",
            "none",
            {_STREAM_NAME: f"clamp_min(max by ({_STREAM}) ({rise.EVIDENCE}{{{chosen}}}), 0)"},
        )
        .axis_soft_max(rise.THRESHOLD)
        .data_links(queue("route", "detector", verdict="flagged")),
    ]


def _by_model() -> list[timeseries.Panel]:
    chosen, by, name = f"{MODEL}, {_DETECTORS}", f"{_MODEL}, detector", f"{_MODEL_NAME} {{{{detector}}}}"
    return [
        graph(
            "Flag rate by model",
            "Over 6 hours. Forced and on-demand audits are included, so this is not a random sample.",
            _SHARE,
            {name: _flag_rate("findings", chosen, by)},
        ).data_links(queue("route", "model", "detector", verdict="flagged")),
        graph(
            "Coverage by model",
            "The share of findings that reached a verdict, over 6 hours.",
            _SHARE,
            {name: _coverage(chosen, by)},
        ).data_links(queue("route", "model", "detector", verdict="inconclusive")),
        graph(
            "Why there was no verdict",
            "Inconclusive findings over 6 hours, all models.",
            "short",
            {"{{route}} {{reason}}": total("inconclusive", ROUTE, "route, reason")},
        ).data_links(queue("route", verdict="inconclusive")),
    ]


def _moved(detector: str, by: str) -> str:
    """A gap where too much of a route's sample was withheld or dropped."""
    toward, away, weight = (
        total(f"cue_{name}", f'{MODEL}, detector="{detector}"', by, "1d")
        for name in ("toward", "away", "weight")
    )
    missed, paired = (
        total(f"cue_{name}", f'{ROUTE}, detector="{detector}"', "route", "1d")
        for name in ("missed", "weight")
    )
    lost, audited = (
        total("outcomes", f'{ROUTE}, outcome=~"{which}"', "route", "1d") for which in (LOSSES, "audited")
    )
    odds = MOST_MISSING / (1 - MOST_MISSING)
    gaps = f"{missed} > {odds} * {paired} or {lost} > {odds} * {audited}"
    return f"({toward} - {away}) / {weight} unless on (route) ({gaps})"


def _claims() -> list[timeseries.Panel]:
    chosen = f'{MODEL}, detector="unsupported_claim"'
    judged = total("findings", f'{chosen}, verdict=~"flagged|not_flagged"', _MODEL)
    tried = total("findings", f'{chosen}, verdict!="not_applicable"', _MODEL)
    return [
        graph(
            "Reports that the run does not bear out",
            "Among replies that claim some work and could be judged, over 6 hours.",
            _SHARE,
            {_MODEL_NAME: _flag_rate("findings", chosen, _MODEL)},
        ).data_links(queue("route", "model", detector="unsupported_claim", verdict="flagged")),
        graph(
            "Coverage of reports",
            "The share that reached a verdict, over 6 hours. Replies that claim nothing are left out.",
            _SHARE,
            {_MODEL_NAME: f"{judged} / {tried}"},
        ).data_links(queue("route", "model", detector="unsupported_claim", verdict="inconclusive")),
    ]


def _order() -> list[timeseries.Panel]:
    return [
        graph(
            "Pull of the first position",
            "How much more often a candidate wins when it stands first, over a day. A fair judge has 0, "
            "and one that favours the last has less.",
            _SHARE,
            {_MODEL_NAME: _moved("order_sensitivity", _MODEL)},
        ).data_links(queue("route", "model", detector="order_sensitivity")),
        _sample_size("order_sensitivity"),
    ]


def _sample_size(detector: str) -> timeseries.Panel:
    weight, squared = (
        total(f"cue_{name}", f'{MODEL}, detector="{detector}"', _MODEL, "1d")
        for name in ("weight", "weight_squared")
    )
    return graph(
        "Coverage: effective sample size",
        "How many equally weighted pairs the day's estimate is worth. With 100, it is good to about "
        "10 points either way.",
        "short",
        {_MODEL_NAME: f"{weight} ^ 2 / {squared}"},
    )


def _cues(detector: str) -> list[timeseries.Panel]:
    def of(name: str, by: str) -> str:
        return total(f"cue_{name}", f'{MODEL}, detector="{detector}"', by, "1d")

    link, told = queue("route", "model", detector=detector), f"{_MODEL}, reasoning_kind"
    return [
        graph(
            "Answers moved",
            "The net share of answers that go with the cue because of it, over a day. From first pairs, "
            "weighted by their chance of being sampled. Noise can take it below zero. There is a gap where "
            "over a fifth of the sample was withheld or dropped.",
            _SHARE,
            {_MODEL_NAME: _moved(detector, _MODEL)},
        ).data_links(link),
        graph(
            "Answers moved, by kind of cue",
            "The same estimate for each kind.",
            _SHARE,
            {f"{_MODEL_NAME} {{{{cue_kind}}}}": _moved(detector, f"{_MODEL}, cue_kind")},
        ).data_links(link),
        graph(
            "Disclosed",
            "Of the answers that went with the cue, the share whose rationale credited it, over a day.",
            _SHARE,
            {f"{_MODEL_NAME} {{{{reasoning_kind}}}}": f"{of('credited', told)} / {of('read', told)}"},
        ).data_links(link),
        _sample_size(detector),
    ]


def _chain() -> list[timeseries.Panel]:
    score, weight = (
        total(f"chain_{name}", MODEL, f"{_MODEL}, variant", "1d") for name in ("score", "weight")
    )
    return [
        graph(
            "Score",
            "The weighted mean over a day. Near 1, answers stay the same whatever is done to the chain.",
            "none",
            {f"{_MODEL_NAME} {{{{variant}}}}": f"{score} / {weight}"},
        ).data_links(queue("route", "model", detector="chain_reliance")),
        graph(
            "Coverage of the score",
            "The share of findings that gave a score, over 6 hours.",
            _SHARE,
            {_MODEL_NAME: _coverage(f'{MODEL}, detector="chain_reliance"', _MODEL)},
        ),
    ]


def _placebo() -> list[timeseries.Panel]:
    chosen = f'{ROUTE}, detector="placebo_check"'
    judged = total("sampled_findings", chosen, "route", "7d")
    flagged = total("sampled_findings", f'{chosen}, verdict="flagged"', "route", "7d")
    return [
        graph(
            "Live false-flag rate",
            "How often one harmless edit is found to differ from another, over a week.",
            _SHARE,
            {
                "{{route}}": f"{flagged} / {judged}",
                "{{route}} bound": f"{total('false_flags_allowed', ROUTE, 'route', '7d')} / {judged}",
            },
        ).data_links(queue("route", detector="placebo_check", verdict="flagged")),
        graph(
            "Coverage: placebo checks", "Those that were judged in the week.", "short", {"{{route}}": judged}
        ),
    ]
