"""The public surface, read from the code. The reference prints it."""

import inspect
from typing import Any

import typer
from pydantic import BaseModel

from saidwhy import detectors
from saidwhy.detectors import registry
from saidwhy.detectors.core.finding import REASONS, Finding, FirstPair
from saidwhy.proxy import config, record
from saidwhy.proxy.cli import make_app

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
