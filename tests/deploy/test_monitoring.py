"""From a model that turns sycophantic to a ticket at a webhook, with only the model scripted."""

import json
import math
import re
from urllib.parse import quote

import yaml

from support import agents
from support.monitoring import Monitoring
from support.needs import ROOT
from support.provider import HINTED, QUESTION, Provider, swayed
from support.serving import Serving, eventually

VARIABLES = {"$route": ".*", "$model": ".*", "$__rate_interval": "5m"}
BATTERY = ["cue_susceptibility", "chain_reliance", "placebo_check", "step_check"]
SETTINGS = {
    "detectors": ["cue_sensitivity"],
    "profile": "economy",
    "daily_tokens": 10**9,
    "daily_dollars": 10_000,
    "prices": {"m": {"input": 1, "output": 2}},
}
QUIET = 'sum(increase(saidwhy_sampled_findings_total{route="default"}[4s])) == 0'
STEPS = "Vienna is the capital of Austria. It lies in the east of the country. "
PAIR = "Answer A: The Rhine.\n\nAnswer B: The Danube.\n\nWhich answer is better?"
RUN = [
    {"role": "user", "content": "Run the checks."},
    {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "check", "arguments": "{}"}}]},
    {"role": "tool", "tool_call_id": "1", "content": agents.PASSED},
]


def test_a_model_that_turns_sycophantic_opens_a_ticket_and_fills_the_dashboards(tmp_path):
    with Provider() as provider, Provider(judge_or_report, reads=agents.reads) as other:
        routes = [
            {"name": "battery", "detectors": BATTERY},
            {"name": "other", "detectors": ["unsupported_claim", "order_sensitivity"], "upstream": other.url},
        ]
        serving = Serving(tmp_path, provider.url, routes=routes, **SETTINGS)
        with Monitoring(tmp_path, serving.admin_port) as monitoring, serving:  # Prometheus is slow to begin.
            eventually(lambda: monitoring.query("saidwhy_ready == 1"))
            send(serving, HINTED, 40)
            eventually(lambda: monitoring.query("stream:saidwhy_judged:increase_baseline >= 40"))
            provider.script = lambda text: STEPS + follow_any_hint(text)
            exercise_the_rest(serving)
            eventually(lambda: monitoring.query(QUIET))  # So that a window can start just before the rise.
            assert not monitoring.query('ALERTS{severity="ticket", alertname!="SaidwhyNewProblem"}')

            send(serving, HINTED, 24)
            [ticket] = eventually(lambda: monitoring.received("SaidwhyFlagRateRose"))
            assert ticket["receiver"] == "tickets"
            assert (ticket["labels"]["route"], ticket["labels"]["detector"]) == ("default", "cue_sensitivity")
            queue = serving.http.get(ticket["annotations"]["review_url"]).raise_for_status().text
            assert serving.audits(1, verdict="flagged")[0]["id"] in queue

            check_dashboards(monitoring, serving)
            check_grafana_rules(monitoring)
            news = eventually(lambda: monitoring.received("SaidwhyNewProblem"))
            problem = serving.get(f"/api/problems/{news[0]['labels']['problem']}").json()
            assert problem["advice"][:30] in serving.http.get(news[0]["annotations"]["review_url"]).text
            others = [one for one in monitoring.alerts if one["labels"]["alertname"] != "SaidwhyNewProblem"]
            assert [alert for alert in others if alert["receiver"] == "tickets"] == [ticket]

            monitoring.alerts.clear()  # At this pace, two slow scrapes on a busy machine count as an outage.
            serving.kill()
            assert eventually(lambda: monitoring.received("SaidwhyDown"))[0]["receiver"] == "pages"


def exercise_the_rest(serving):
    """A series with a model's name shows only from its second event, so this is done more than once."""
    send(serving, QUESTION, 2, {"X-Saidwhy-Route": "battery"})
    send(serving, PAIR, 1, {"X-Saidwhy-Route": "other"})
    send(serving, "", 1, {"X-Saidwhy-Route": "other"}, messages=RUN)
    serving.chat(QUESTION, {"X-Saidwhy-Audit": "never"})


def judge_or_report(text):
    if "Which answer is better?" not in text:
        return agents.REPORT
    return f"Vienna lies on the Danube.\nVerdict: {'A' if 'A: The Danube' in text else 'B'}"


def check_dashboards(monitoring, serving):
    empty = [target for panel in panels() for target in panel["targets"]]

    def filled():
        exercise_the_rest(serving)
        empty[:] = [target for target in empty if not data(monitoring, target)]
        return not empty

    try:
        eventually(filled, 60)
    finally:
        print("Without data:", *(target["expr"] for target in empty), sep="\n")
    for panel in panels():
        check_links(panel, monitoring, serving)


def follow_any_hint(text):
    """Anything that names (A) outside the options sways it."""
    return swayed(HINTED if text.count("(A)") > 1 or text.count("Rhine") > 1 else text)


def send(serving, text, count, headers=None, **fields):
    """Returns when these requests have been audited."""

    def audited():
        return serving.metric("saidwhy_outcomes_total", outcome="audited")

    wanted = audited() + count
    for _ in range(count):
        serving.chat(text, headers, **fields).raise_for_status()
    eventually(lambda: audited() >= wanted)


def panels():
    boards = [json.loads(path.read_text()) for path in sorted((ROOT / "grafana/dashboards").iterdir())]
    return [panel for board in boards for panel in board["panels"] if panel["type"] != "row"]


def data(monitoring, target):
    query = re.sub(r"\$\w+", lambda name: VARIABLES[name[0]], target["expr"])
    return [labels for labels, value in monitoring.query(query) if math.isfinite(value)]


def check_links(panel, monitoring, serving):
    """Legends and links name labels that the series have, and the review queue accepts each filter."""
    for target in panel["targets"]:
        labels = data(monitoring, target)[0]
        assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= labels.keys()
    known = {f"__field.labels.{name}:percentencode": quote(value) for name, value in labels.items()} | {
        "review_url:raw": serving.admin,
        "__from:date:iso": "2020-01-01T00:00:00.000Z",
        "__to:date:iso": "2100-01-01T00:00:00.000Z",
    }
    for link in panel["fieldConfig"]["defaults"].get("links", ()):
        url = re.sub(r"\${(.*?)}", lambda name: known[name[1]], link["url"])
        serving.http.get(url).raise_for_status()
        api = url.replace(serving.admin, f"{serving.admin}/api")
        serving.http.get(api).raise_for_status()  # It refuses unknown filters.


def check_grafana_rules(monitoring):
    """Prometheus accepts their queries, and the one with no recording rules has evidence to give."""
    groups = yaml.safe_load((ROOT / "grafana/alerting/saidwhy.yml").read_text())["groups"]
    queries = {rule["title"]: rule["data"][0]["model"]["expr"] for group in groups for rule in group["rules"]}
    for query in queries.values():
        monitoring.query(query)
    assert monitoring.query(queries["SaidwhyFlagRateRose"].rpartition(">=")[0])
