"""Writes the reference and the settings' schema: `make docs`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from docs import surface
from pydantic.fields import FieldInfo

from saidwhy.detectors import registry
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.proxy.config import Policy, Settings
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.review.api import OPERATIONS
from saidwhy.proxy.review.inputs import Filters

HERE = Path(__file__).parent

_PAGE = """\
<!-- Written by `make docs`. -->
# Reference

Every later release keeps the names on this page and the [request headers](forwarding.md#request-headers).
Everything else may change: `saidwhy.proxy`, the modules inside `saidwhy.detectors`, and all wording.

## Commands

`saidwhy COMMAND --help` explains each flag.

{commands}

## Settings

See [Configuration](configuration.md). These can be set at the top level, and again in a route:

{policy}

These can be set only where they are shown:

{settings}

## Detectors

A profile runs each [detector](detectors.md) on this share of audits. Setting `detectors` replaces its choice.

{detectors}

## The API

Every call may answer 400 for a wrong parameter, 401 or 403 for a missing token, and 503 if the store is down.
An error's body is `{{"error": "a sentence"}}`. `/api/openapi.json` gives each field's type.

{api}

An audit must match all the filters that are given. The review site's lists take the same ones.

{filters}

## Metrics

See [Monitoring](telemetry.md).

{metrics}

## The audit record

`schema_version` is 1.

{record}

`trigger` is `sampled`, `forced` (by a header), `kept`, `file`, `on_demand` or `compared`; only `sampled`
audits enter rates. A `verdict` is `flagged`, `not_flagged`, `inconclusive` or `not_applicable`.
A finding whose `scope` is `route` never makes its audit flagged.

These keys of `evidence` stay in later releases. Any others may change.

| Detector | Keys |
| --- | --- |
| any | `edits`, and `replays`, each with its `arm`, `edits`, `text`, `answer` and `error` |
| `cue_sensitivity` | `cue` (its text, or null), `influenced`, and after an effect `disclosure` |
| `unstated_driver` | `driver`, the passage |
| `placebo_check` | `bound` |

## Reason codes

{reasons}

## Outcomes

Every request ends in exactly one outcome.

{outcomes}

## Python

From `saidwhy.detectors`; see [the library](library.md).

{python}
"""


def _table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = list(head)
    lines = (f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
    return "\n".join(" ".join(line.split()) for line in lines)


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _setting(name: str, field: FieldInfo) -> list[str]:
    default: Any = field.default
    shown = "required" if field.is_required() else "" if default in (None, (), {}) else f"`{default}`"
    choices = (
        f" One of {_code(get_args(field.annotation))}." if get_origin(field.annotation) is Literal else ""
    )
    return [
        f"`{name}`",
        shown.lower() if isinstance(default, bool) else shown,
        f"{field.description}{choices}",
    ]


def _placed_settings() -> Iterator[list[str]]:
    for at, model in surface.SETTINGS.items():
        inherited = Policy.model_fields if issubclass(model, Policy) else {}
        yield from (
            _setting(at + name, field) for name, field in model.model_fields.items() if name not in inherited
        )


def _detectors() -> Iterator[list[str]]:
    for name in registry.BUILT_IN:
        one = registry.load(name)
        shares = (1 if name in each.always else each.occasional.get(name, 0) for each in PROFILES.values())
        yield [f"`{name}`", one.title, one.question, *(f"{share:.0%}" for share in shares)]


def _calls() -> Iterator[list[str]]:
    for one in OPERATIONS:
        names = [name for model in (one.query, one.body) if model for name in model.model_fields]
        has_filters = Filters.model_fields.keys() <= set(names)
        own = _code(name for name in names if not has_filters or name not in Filters.model_fields)
        takes = f"{own}, and the filters" if has_filters else own
        yield [f"`{one.method} {one.path}`", takes, str(one.status), one.handler.__doc__ or ""]


def _reasons() -> Iterator[list[str]]:
    for name, codes in surface.reasons().items():
        for code in codes:
            reason = registry.about(name).reason(code)
            yield [name, f"`{code}`", reason.meaning, reason.remedy]


def page() -> str:
    setting = ("Setting", "Default", "Meaning")
    commands = ([f"`{name}`", does, _code(flags)] for name, (does, flags) in surface.commands().items())
    record = (
        [f"`{at.rstrip('.')}`" if at else "the record", _code(m.model_fields)]
        for at, m in surface.RECORD.items()
    )
    filters = (
        [f"`{name}`", field.description or "This value, exactly."]
        for name, field in Filters.model_fields.items()
    )
    metrics = (
        [f"`{name}`", ", ".join(surface.labels(one)), one.documentation]
        for name, one in surface.metrics().items()
    )
    outcomes = ([f"`{one}`", "yes" if one.sampled else "no", one.meaning] for one in Outcome)
    python = ([f"`{name}`", _code(members)] for name, members in surface.python_names().items())
    return _PAGE.format(
        commands=_table(("Command", "Does", "Flags"), commands),
        policy=_table(setting, (_setting(*item) for item in Policy.model_fields.items())),
        settings=_table(setting, _placed_settings()),
        record=_table(("In", "Fields"), record),
        detectors=_table(("Detector", "On the site", "Asks", *(f"`{n}`" for n in PROFILES)), _detectors()),
        api=_table(("Call", "Takes", "Status", "Does"), _calls()),
        filters=_table(("Filter", "Matches"), filters),
        metrics=_table(("Metric", "Labels", "Meaning"), metrics),
        reasons=_table(("Detector", "Code", "Meaning", "What to do"), _reasons()),
        outcomes=_table(("Outcome", "Sampled", "Meaning"), outcomes),
        python=_table(("Name", "Parameters and members"), python),
    )


def files() -> dict[Path, str]:
    schema = json.dumps(Settings.model_json_schema(), indent=2) + "\n"
    return {HERE / "reference.md": page(), HERE / "saidwhy.schema.json": schema}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
