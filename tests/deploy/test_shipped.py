"""`saidwhy monitoring`. CI also runs this against the installed wheel."""

import yaml

from support.needs import ROOT
from support.serving import saidwhy

URL = "https://wiki.example/runbook?team=risk"


def test_every_rule_and_dashboard_is_written_with_links_to_the_users_runbook(tmp_path):
    written = saidwhy("monitoring", tmp_path, "--runbook-url", URL).stdout.splitlines()
    sources = {
        "prometheus/alerts.yml": ROOT / "deploy/prometheus/alerts.yml",
        "runbook.md": ROOT / "docs/runbook.md",
    }
    for path in (*ROOT.glob("grafana/dashboards/*"), *ROOT.glob("grafana/alerting/*")):
        sources[path.relative_to(ROOT)] = path
    assert sorted(written) == sorted(str(tmp_path / name) for name in sources)
    for name, source in sources.items():
        assert (tmp_path / name).read_text().replace(URL, "docs/runbook.md") == source.read_text()
    groups = yaml.safe_load((tmp_path / "prometheus/alerts.yml").read_text())["groups"]
    links = [
        rule["annotations"]["runbook_url"] for group in groups for rule in group["rules"] if "alert" in rule
    ]
    assert {link.partition("#")[0] for link in links} == {URL}


def test_the_chart_links_to_each_dashboard():
    """One by one, since the source archive would lose a folder that a link also leads to."""
    linked = ROOT.glob("deploy/helm/saidwhy/files/dashboards/*")
    assert {path.resolve() for path in linked} == {
        path.resolve() for path in ROOT.glob("grafana/dashboards/*")
    }


def test_a_file_that_the_user_changed_is_replaced_only_by_force(tmp_path):
    (tmp_path / "runbook.md").write_text("Ours.")
    refused = saidwhy("monitoring", tmp_path)
    assert (refused.returncode, [path.name for path in tmp_path.iterdir()]) == (2, ["runbook.md"])
    assert "runbook.md differs" in refused.stderr
    assert saidwhy("Monitoring", tmp_path, "--Force").returncode == 0
    assert (tmp_path / "runbook.md").read_text().startswith("# ")
