"""Templates, and the filters that turn values into words. Everything that they print is escaped."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from saidwhy import __version__
from saidwhy.detectors.experiments.rates import Estimate
from saidwhy.proxy.factor import SOURCE
from saidwhy.proxy.record import new_id
from saidwhy.proxy.review import charts, wording
from saidwhy.proxy.review.evidence import diffs
from saidwhy.proxy.review.inputs import MOST_COUNTED
from saidwhy.proxy.review.passages import marked, visible
from saidwhy.proxy.review.rich import gist, laid_out

HERE = Path(__file__).parent


def render(template: str, /, **context: object) -> str:
    return _environment.get_template(template).render(context)


def link(path: str, given: Mapping[str, object] | None = None, /, **changes: object) -> str:
    """A URL with these parameters, less those that are set to None."""
    values = {name: value for name, value in {**(given or {}), **changes}.items() if value is not None}
    return f"{path}?{urlencode(values, safe=':')}" if values else path


def audit_path(audit_id: str) -> str:
    return f"/audits/{quote(audit_id, safe='')}"


def problem_path(problem_id: str) -> str:
    return f"/problems/{quote(problem_id, safe='')}"


def _visible(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _percent(share: float) -> str:
    """To two figures, but never rounded up to all."""
    if 0.995 <= share < 0.99999:
        return ">99%"
    return f"{round(float(f'{100 * share:.2g}'), 3) + 0.0:g}%".replace("-", "−")


def _compact(number: float) -> str:
    size, unit = next((pair for pair in ((1e6, "M"), (1e3, "k")) if number >= pair[0]), (1, ""))
    return f"{number / size:g}{unit}"


def _interval(estimate: Estimate) -> str:
    return f"{_percent(estimate.low)} to {_percent(estimate.high)}"


def _moment(moment: datetime, form: str = "%d %b %Y, %H:%M") -> str:
    return moment.astimezone(UTC).strftime(form).removeprefix("0" if form.startswith("%d") else "")


def _with_code(sentence: str) -> Markup:
    """Our own messages put names between backticks."""
    parts = enumerate(visible(sentence).split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in parts)


_environment = Environment(
    loader=FileSystemLoader([HERE / "templates", HERE / "static"]),
    autoescape=True,
    finalize=_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals |= {
    "version": __version__,
    "wording": wording,
    "charts": charts,
    "link": link,
    "audit_path": audit_path,
    "studied": SOURCE,
    "problem_path": problem_path,
    "diffs": diffs,
    "marked": marked,
    "laid_out": laid_out,
    "new_id": new_id,
}
_environment.filters |= {
    "number": lambda number: f"{number:,}",
    "counted": lambda count: f"{count:,}{'+' * (count == MOST_COUNTED)}",
    "plural": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
    "dollars": lambda amount: f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}",
    "gist": gist,
    "compact": _compact,
    "pairs": lambda names: [(name, name) for name in names],
    "percent": _percent,
    "interval": _interval,
    "moment": _moment,
    "iso": lambda moment: _moment(moment, "%Y-%m-%dT%H:%M:%SZ"),
    "with_code": _with_code,
    "as_json": lambda value: json.dumps(value, indent=2, ensure_ascii=False),
}
