"""What can be checked with no container engine and no cluster."""

import json
import re
import subprocess
from importlib import import_module

import kubernetes_validate
import pytest
import yaml

from saidwhy import __version__
from saidwhy.proxy.loading import load
from support.needs import ROOT, program
from support.serving import environment, saidwhy

DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "helm/saidwhy"
FLEET = "fleet.enabled=true,secret=keys"
MONITORED = (
    "monitoring.operator=true,monitoring.dashboards=true,monitoring.runbookUrl=https://wiki.example/book"
)


def run(name, *arguments, given=""):
    command = [program(name), *arguments]
    done = subprocess.run(command, input=given, capture_output=True, text=True, env=environment())
    assert done.returncode == 0, done.stderr or done.stdout
    return done.stdout


def render(*settings, values=""):
    flags = ["--values=-", *(f"--set={setting}" for setting in settings)]
    text = run("helm", "template", "audit", CHART, *flags, given=values)
    return {(one["kind"], one["metadata"]["name"]): one for one in yaml.safe_load_all(text) if one}


def validate(resources):
    for resource in resources:
        if "monitoring.coreos.com" not in resource["apiVersion"]:  # The operator's schemas are not bundled.
            kubernetes_validate.validate(resource, "1.29", strict=True)


def compose(*files):
    return json.loads(
        run("docker-compose", *(f"--file={DEPLOY / name}" for name in files), "config", "--format=json")
    )


def accepts(command, *arguments):
    shown = saidwhy(command, "--help")
    return shown.returncode == 0 and all(one in shown.stdout for one in arguments if one.startswith("--"))


@pytest.mark.parametrize("values", ["secret=", f"{FLEET},{MONITORED},env.OTEL_SDK_DISABLED=true"])
def test_the_chart_lints_and_fits_the_kubernetes_schemas(values):
    run("helm", "lint", "--strict", CHART, f"--set={values}")
    validate(render(values).values())


def test_the_chart_is_of_this_version():
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == __version__


def test_saidwhy_accepts_the_shipped_settings(tmp_path):
    (tmp_path / "chart.yaml").write_text(render()["ConfigMap", "audit-saidwhy"]["data"]["saidwhy.yaml"])
    for path in (tmp_path / "chart.yaml", DEPLOY / "config/saidwhy.yaml"):
        assert load(path).daily_tokens == 2_000_000


def test_the_charts_variables_keep_their_values():
    made = render(values="env: {LARGE: 2000000, SMALL: 0.5, FLAG: false, TEXT: 'a: \"b\"'}")
    [container] = made["Deployment", "audit-saidwhy-serve"]["spec"]["template"]["spec"]["containers"]
    variables = {one["name"]: one["value"] for one in container["env"]}
    assert variables == {"LARGE": "2000000", "SMALL": "0.5", "FLAG": "false", "TEXT": 'a: "b"'}


def test_the_image_names_what_the_project_has():
    steps = (DEPLOY / "Dockerfile").read_text()
    [torch] = re.findall(r"(torch==[\d.]+)\+cpu", steps)
    assert torch in (ROOT / "constraints.txt").read_text().split()
    [(module, name, method)] = re.findall(r"from (saidwhy\S+) import (\w+); \2\(\)\.(\w+)\(\)", steps)
    assert callable(getattr(getattr(import_module(module), name)(), method))


def test_a_fleet_has_workers_that_get_no_traffic_and_pods_that_can_drain():
    fleet = render(FLEET, "fleet.workers=5,config.drain_seconds=100")
    serve, worker = (fleet["Deployment", f"audit-saidwhy-{name}"]["spec"] for name in ("serve", "worker"))
    assert (serve["replicas"], worker["replicas"]) == (2, 5)
    assert fleet["Service", "audit-saidwhy"]["spec"]["selector"] == serve["template"]["metadata"]["labels"]
    assert "PersistentVolumeClaim" not in {kind for kind, _ in fleet}
    for pod in (serve["template"]["spec"], worker["template"]["spec"]):
        assert pod["terminationGracePeriodSeconds"] == 130
        assert accepts(*pod["containers"][0]["args"])


def test_a_fleet_without_its_secret_is_refused():
    with pytest.raises(AssertionError, match="SAIDWHY_REDIS_URL"):
        render("fleet.enabled=true")


def test_the_chart_carries_the_rules_and_the_dashboards():
    made = render(MONITORED)
    rules = (
        (DEPLOY / "prometheus/alerts.yml").read_text().replace("docs/runbook.md", "https://wiki.example/book")
    )
    assert made["PrometheusRule", "audit-saidwhy"]["spec"] == yaml.safe_load(rules)
    boards = {f"saidwhy-{path.name}": path.read_text() for path in (ROOT / "grafana/dashboards").iterdir()}
    assert made["ConfigMap", "audit-saidwhy-dashboards"]["data"] == boards


def test_the_sidecar_fits_the_kubernetes_schemas():
    sidecar = yaml.safe_load((DEPLOY / "kubernetes/sidecar.yaml").read_text())
    validate([sidecar])
    assert accepts(*sidecar["spec"]["template"]["spec"]["initContainers"][0]["args"])
    sidecar["spec"]["replica"] = 1
    with pytest.raises(kubernetes_validate.ValidationError):
        validate([sidecar])


@pytest.mark.parametrize("files", [["compose.yaml"], ["compose.yaml", "compose.fleet.yaml"]])
def test_the_compose_stack_mounts_what_exists_and_publishes_on_loopback_only(files):
    for service in compose(*files)["services"].values():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        mounted = [one["source"] for one in service.get("volumes", ()) if one["type"] == "bind"]
        assert all((DEPLOY / source).exists() for source in mounted), mounted


def test_compose_workers_share_the_settings_of_serve():
    services = compose("compose.yaml", "compose.fleet.yaml")["services"]
    assert services["saidwhy-worker"]["environment"] == services["saidwhy"]["environment"]
    passed = {"SAIDWHY_DATABASE_URL", "SAIDWHY_REDIS_URL", "SAIDWHY_JUDGE", "SAIDWHY_JUDGE_API_KEY"}
    assert passed <= services["saidwhy"]["environment"].keys()


def test_prometheus_and_alertmanager_accept_their_files():
    run("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    run("amtool", "check-config", DEPLOY / "alertmanager.yml")
