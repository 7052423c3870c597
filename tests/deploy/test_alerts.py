import re
import subprocess
import sys

import yaml

from saidwhy.detectors.registry import BUILT_IN
from saidwhy.proxy.budget.pace import Pace
from saidwhy.proxy.store.ledger import Amount, Cap
from saidwhy.proxy.store.problems import Arrival
from saidwhy.proxy.telemetry.metrics import Metrics
from support.needs import ROOT, program

RULES = ROOT / "deploy/prometheus/alerts.yml"


def alerts():
    groups = yaml.safe_load(RULES.read_text())["groups"]
    return [rule for group in groups for rule in group["rules"] if "alert" in rule]


def test_the_generated_files_are_current(tmp_path):
    subprocess.run([sys.executable, "-m", "grafana.source", tmp_path], cwd=ROOT, check=True)
    made = {path.relative_to(tmp_path): path.read_text() for path in tmp_path.rglob("*.*")}
    stale = [str(name) for name, text in made.items() if (ROOT / name).read_text() != text]
    assert len(made) == 4 and not stale, "run `python -m grafana.source`"


def test_the_rules_fire_and_keep_silent_when_they_should():
    tests = RULES.with_name("alerts.test.yml")
    subprocess.run([program("promtool"), "test", "rules", tests], check=True)
    assert [alert["alert"] for alert in alerts() if alert["alert"] not in tests.read_text()] == []


def test_each_alert_links_to_its_section_of_the_runbook():
    headings = re.findall(r"^### (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    sections = {name: f"docs/runbook.md#{name.lower()}" for name in headings}
    assert {alert["alert"]: alert["annotations"]["runbook_url"] for alert in alerts()} == sections


def test_each_series_that_a_rule_reads_is_there_from_the_start():
    metrics = Metrics(["default"], BUILT_IN)
    metrics.budget([Pace(Cap("all", 1, 1), Amount(), {}, 0)])
    metrics.problems.set({}, [Arrival("default", "d", "id", reopened, 1) for reopened in (False, True)])
    exported = metrics.render().decode().splitlines()
    selectors = re.findall(r"(?<![:\w])(saidwhy_\w+)(?:{(.*?)})?", RULES.read_text())
    assert selectors
    for name, matchers in selectors:
        if name.startswith("saidwhy_cue_"):  # Their labels come from traffic, and no rule fires on one count.
            continue
        lines = [line for line in exported if re.match(rf"{name}\b", line)]
        assert lines, name
        for label, values in re.findall(r'(\w+)=~?"(.*?)"', matchers):
            for value in values.split("|"):
                assert any(f'{label}="{value}"' in line for line in lines), (name, label, value)


def test_each_metric_is_documented_and_is_read_by_a_dashboard():
    names = re.findall(r"^# TYPE (\w+)", Metrics([], []).render().decode(), re.MULTILINE)
    page = (ROOT / "docs/reference.md").read_text()
    boards = "".join(path.read_text() for path in (ROOT / "grafana/dashboards").iterdir())
    assert names and [name for name in names if f"`{name}`" not in page or name not in boards] == []


def test_the_simulation_agrees_with_prometheus():
    """On replicas that restart, the shipped query catches each rise, as soon as its numpy copy does."""
    program("prometheus")
    command = [sys.executable, "-m", "benchmarks.alerts", "--years=0", "--real-years=0", "--real-rises=2"]
    report = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    real, copy = re.findall(r"100.0% of 2 within 500 audits, median (\d+)", report)
    assert real == copy
