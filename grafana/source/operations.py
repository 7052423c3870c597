"""Is traffic well, are audits keeping up, and what do they cost?"""

from grafana.source.panels import MODEL, ROUTE, board, graph, total
from grafana_foundation_sdk.builders import dashboard, timeseries


def operations() -> dashboard.Dashboard:
    rows = {
        "Traffic": _traffic(),
        "Latency": _latency(),
        "Audits": _audits(),
        "Spending": _spending(),
        "Health": _health(),
    }
    return board("operations", "6h", rows)


def _rate(counter: str, by: str) -> str:
    return f"sum by ({by}) (rate(saidwhy_{counter}_total{{{ROUTE}}}[$__rate_interval]))"


def _quantiles(histogram: str, matchers: str, window: str = "$__rate_interval") -> dict[str, str]:
    buckets = f"sum by (le) (rate(saidwhy_{histogram}_seconds_bucket{{{matchers}}}[{window}]))"
    return {f"p{rank}": f"histogram_quantile({rank / 100}, {buckets})" for rank in (50, 95, 99)}


def _share_left(unit: str) -> str:
    return f"min by (scope) (saidwhy_budget_left_{unit} / saidwhy_budget_cap_{unit})"


def _times_the_cap(unit: str) -> str:
    return f"max by (scope) (saidwhy_budget_enough_{unit} / saidwhy_budget_cap_{unit})"


def _traffic() -> list[timeseries.Panel]:
    return [
        graph(
            "Requests",
            "By the status that the caller got. 499 is a caller who left first.",
            "reqps",
            {"{{route}} {{status}}": _rate("requests", "route, status")},
        ),
        graph(
            "Errors",
            "Failures that were not the provider's own answer.",
            "reqps",
            {"{{route}} {{kind}}": _rate("request_errors", "route, kind")},
        ),
        graph(
            "Overrides",
            "X-Saidwhy headers that were obeyed.",
            "reqps",
            {"{{route}} {{override}}": _rate("overrides", "route, override")},
        ),
    ]


def _latency() -> list[timeseries.Panel]:
    return [
        graph("Time to first byte", "The provider's time included.", "s", _quantiles("first_byte", ROUTE)),
        graph("Duration", "Until the reply's last byte.", "s", _quantiles("request_duration", ROUTE)),
        graph(
            "Open streams", "Requests in flight, all routes.", "short", {"open": "sum(saidwhy_open_streams)"}
        ),
    ]


def _audits() -> list[timeseries.Panel]:
    def outcomes(sampled: str) -> dict[str, str]:
        return {"{{outcome}}": total("outcomes", f'{ROUTE}, sampled="{sampled}"', "outcome", "1h") + " > 0"}

    waits = {"oldest waiting": "max(saidwhy_queue_oldest_seconds)"} | _quantiles("audit_lag", "", "1h")
    return [
        graph("Sampled requests", "What became of them, over an hour.", "short", outcomes("true")),
        graph("Other requests", "Why they were not sampled, over an hour.", "short", outcomes("false")),
        graph(
            "Queue depth",
            "The longest queue. Replicas that share Redis each report the same one.",
            "short",
            {"waiting": "max(saidwhy_queue_waiting)"},
        ),
        graph(
            "Readers",
            "Audits by who read their prose, or why nobody did, over an hour.",
            "short",
            {"{{route}} {{status}}": total("readers", ROUTE, "route, status", "1h")},
        ),
        graph(
            "Waiting for live traffic",
            "How long replays and readings waited for their turn, over an hour.",
            "s",
            {"{{route}} {{cause}}": total("yield_seconds", ROUTE, "route, cause", "1h")},
        ),
        graph(
            "Traces and logs",
            "Calls that were posted, over an hour.",
            "short",
            {"{{source}} {{result}}": total("ingested", "", "source, result", "1h")},
        ),
        graph(
            "Scores",
            "Findings for Langfuse or Phoenix, over an hour.",
            "short",
            {"{{backend}} {{result}}": total("scores", "", "backend, result", "1h")},
        ),
        graph("Lag", "From a reply to its findings, over an hour.", "s", waits),
    ]


def _spending() -> list[timeseries.Panel]:
    by, name = "route, model, purpose", "{{route}} {{model}} {{purpose}}"
    return [
        graph(
            "Tokens an hour", "Input and output.", "short", {name: total("replay_tokens", MODEL, by, "1h")}
        ),
        graph(
            "Dollars an hour",
            "Only for models that have a price.",
            "currencyUSD",
            {name: total("replay_dollars", MODEL, by, "1h")},
        ),
        graph(
            "Budget left today",
            "Of each cap. The day ends at midnight UTC.",
            "percentunit",
            {"{{scope}} " + unit: _share_left(unit) for unit in ("tokens", "dollars")},
        ),
        graph(
            "Budget that would be enough",
            "As a multiple of each cap, going by the last day. Above 1, the budget limits what is judged.",
            "none",
            {"{{scope}} " + unit: _times_the_cap(unit) for unit in ("tokens", "dollars")},
        ),
        graph(
            "Withheld findings",
            "Not judged because of the budget, a pause or a dry run, over an hour.",
            "short",
            {"{{route}}": total("coverage", f'{ROUTE}, result="withheld"', "route", "1h")},
        ),
    ]


def _health() -> list[timeseries.Panel]:
    states = {
        "not ready": "sum(1 - saidwhy_ready)",
        "auditor down": "sum(1 - saidwhy_auditor_up)",
        "store down": "sum(1 - saidwhy_store_up)",
        "reload refused": "sum(1 - saidwhy_config_ok)",
        "replays paused": "sum(saidwhy_replays_paused)",
    }
    return [
        graph("Instances", "By version.", "short", {"{{version}}": "sum by (version) (saidwhy_build_info)"}),
        graph("Instances that need a look", "All zero when all is well.", "short", states),
        graph(
            "Restarts",
            "Of child processes, over an hour.",
            "short",
            {"{{process}}": total("restarts", "", "process", "1h")},
        ),
        graph(
            "File descriptors",
            "Times that a forwarder ran out of them, over an hour.",
            "short",
            {"shortages": "sum(increase(saidwhy_descriptor_shortages_total[1h]))"},
        ),
    ]
