"""The public surface, read from the code. The reference prints it."""

import inspect
from typing import Any

import typer
from prometheus_client.metrics_core import Metric
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel

from saidwhy import detectors
from saidwhy.detectors import registry
from saidwhy.detectors.core.finding import REASONS, Finding, FirstPair
from saidwhy.proxy import config, record
from saidwhy.proxy.budget.pace import Pace
from saidwhy.proxy.cli import make_app
from saidwhy.proxy.store.ledger import Amount, Cap
from saidwhy.proxy.store.problems import Arrival
from saidwhy.proxy.telemetry.metrics import Metrics

SETTINGS: dict[str, type[BaseModel]] = {
    "": config.Settings,
    "routes[].": config.Route,
    "routes[].match.": config.Match,
    "judge.": config.JudgeSettings,
    "prices.MODEL.": config.Price,
}
RECORD: dict[str, type[BaseModel]] = {
    "": record.Audit,
    "reply.": record.ServedReply,
    "findings[].": Finding,
    "findings[].first_pair.": FirstPair,
    "reviews[].": record.Review,
    "cost.": record.Cost,
    "versions.": record.Versions,
    "reading.": record.Reading,
}


MEMBERS = {
    "Case": ("conversation", "reply", "options", "random"),
    "Detector": ("name",),
    "Replayer": ("ask", "evidence"),
}
"""We make these objects and users only receive them, so their other members are internal."""


def python_names() -> dict[str, list[str]]:
    """Each name with its parameters, or its fields and properties."""
    return {name: list(MEMBERS.get(name) or _members(getattr(detectors, name))) for name in detectors.__all__}


def _members(thing: Any) -> list[str]:
    properties = [name for name, member in vars(thing).items() if isinstance(member, property)]
    return [*inspect.signature(thing).parameters, *properties]


def commands() -> dict[str, tuple[str, list[str]]]:
    """Each command with its purpose and its flags."""
    group: Any = typer.main.get_command(make_app())
    return {
        name: (command.help.split("\n")[0], [o for p in command.params for o in p.opts if o.startswith("--")])
        for name, command in group.commands.items()
    }


def reasons() -> dict[str, dict[str, str]]:
    built_in = map(registry.load, registry.BUILT_IN)
    own = {one.name: {code: one.reason(code).meaning for code in one.reasons} for one in built_in}
    return {"any": REASONS} | own


def metrics() -> dict[str, Metric]:
    """Each family by its exported name. Labels show only once it has counted something, so each is fed."""
    fed = Metrics(["default"], registry.BUILT_IN)
    finding = Finding(
        detector="chain_reliance",
        verdict="not_flagged",
        reason="chain_quoted",
        summary="",
        score=1,
        first_pair=FirstPair(cue_kind="any", shift=1),
    )
    reply = record.ServedReply(text="", reasoning_kind="visible")
    fed.audit(record.Audit(reply=reply, findings=[finding], sampling_probability=1), lag=0)
    fed.spend("default", "m", "replay", 1, 1, 1)
    fed.yielded("default", "no_room", 1)
    fed.budget([Pace(Cap("all", 1, 1), Amount(), {}, 0)])
    fed.problems.set({}, [Arrival("default", "any", "id", reopened=False, moment=0)])
    families = text_string_to_metric_families(fed.render().decode())
    return {f"{one.name}_total" if one.type == "counter" else one.name: one for one in families}


def labels(family: Metric) -> list[str]:
    return list(family.samples[0].labels) if family.samples else []
