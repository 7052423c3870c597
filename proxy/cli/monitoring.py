"""`monitoring`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from saidwhy.proxy import telemetry
from saidwhy.proxy.errors import UserError

_SHIPPED = Path(telemetry.__file__).with_name("shipped")
"""In a checkout these are links to the generated files."""
_RUNBOOK = "docs/runbook.md"


def monitoring(
    folder: Annotated[Path, Argument(metavar="DIR")],
    runbook_url: Annotated[
        str | None, Option(metavar="URL", help="Where your team can open the runbook, for alerts to link to.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Write out alert rules and dashboards, for Prometheus and Grafana."""
    runbook = runbook_url.strip() if runbook_url else "runbook.md"
    if runbook_url and not re.fullmatch(r"(?i)https?://[^\s#'\"\\{}]+", runbook):
        raise UserError("--runbook-url: should be an http:// or https:// URL, with no #fragment")
    files = {
        folder / path.relative_to(_SHIPPED): path.read_bytes().replace(_RUNBOOK.encode(), runbook.encode())
        for path in sorted(_SHIPPED.rglob("*.*"))
    }
    try:
        differing = [path for path, data in files.items() if path.exists() and path.read_bytes() != data]
        if differing and not force:
            raise UserError(f"{differing[0]} differs from the one to be written; pass --force to replace it")
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            print(path)
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from None
