"""The public surface, read from the code. The reference prints it, and a test holds it to its promise."""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, get_args

import typer
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel

from saidwhy import detectors
from saidwhy.detectors import registry
from saidwhy.detectors.finding import REASONS, Finding, FirstPair
from saidwhy.proxy import config, record
from saidwhy.proxy.cli import make_app
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.review.api import OPERATIONS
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
}


def python_names() -> dict[str, list[str]]:
    """Each name with its parameters or fields, and then its methods."""
    return {name: _members(getattr(detectors, name)) for name in detectors.__all__}


def _members(thing: Any) -> list[str]:
    if inspect.isfunction(thing):
        return list(inspect.signature(thing).parameters)
    if issubclass(thing, BaseModel):
        return list(thing.model_fields)
    data = [field.name for field in fields(thing)] if is_dataclass(thing) else []
    return list(dict.fromkeys([*data, *(name for name in vars(thing) if not name.startswith("_"))]))


def commands() -> dict[str, tuple[str, list[str]]]:
    """Each command with its purpose and its flags."""
    group: Any = typer.main.get_command(make_app())
    return {
        name: (command.help.split("\n")[0], [o for p in command.params for o in p.opts if o.startswith("--")])
        for name, command in group.commands.items()
    }


def reasons() -> dict[str, dict[str, str]]:
    return {"any": REASONS} | {name: dict(registry.load(name).reasons) for name in registry.BUILT_IN}


def metrics() -> list[str]:
    families = text_string_to_metric_families(Metrics(["default"], registry.BUILT_IN).render().decode())
    return [
        f"{f.name}_total" if f.type == "counter" else f.name for f in families if f.name.startswith("saidwhy")
    ]


def names() -> Iterator[str]:
    """Every promised name, one a line."""
    for name, members in python_names().items():
        yield from (f"python {name} {member}".strip() for member in ("", *members))
    for name, (_, flags) in commands().items():
        yield from (f"command {name} {flag}".strip() for flag in ("", *flags))
    for kind, models in (("setting", SETTINGS), ("field", RECORD)):
        yield from (f"{kind} {at}{name}" for at, model in models.items() for name in model.model_fields)
    for one in OPERATIONS:
        inputs = [name for model in (one.query, one.body) if model for name in model.model_fields]
        yield from (f"route {one.method} {one.path} {name}".strip() for name in ("", *inputs))
    yield from (f"detector {name}" for name in registry.BUILT_IN)
    yield from (f"reason {name} {code}" for name, codes in reasons().items() for code in codes)
    yield from (f"outcome {outcome}" for outcome in Outcome)
    yield from (f"trigger {trigger}" for trigger in get_args(record.Trigger))
    yield from (f"metric {name}" for name in metrics())
