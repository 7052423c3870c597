"""`report` and `export`."""

import os
import sys
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

from typer import Context, Option

from saidwhy.proxy.cli import flags, selection
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.record import now
from saidwhy.proxy.review.export import csv_lines, json_lines
from saidwhy.proxy.review.report import render_report

Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Where to write.")]


def report(
    context: Context,
    since: selection.Since = None,
    until: selection.Until = None,
    output: Output = None,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Write an HTML report. By default it covers the last 30 days."""
    until = until or now()
    since = since or until - timedelta(days=30)
    if since >= until:
        raise UserError("--since must be before --until")
    output = output or Path(f"saidwhy-report-{until:%Y-%m-%d}.html")
    write_file(output, [render_report(selection.existing_store(context), since, until)])
    print(output)


def export(
    context: Context,
    form: Annotated[Literal["jsonl", "csv"], Option("--format", help="`audit` reads jsonl back.")] = "jsonl",
    verdict: selection.VerdictFilter = None,
    detector: selection.Detector = None,
    route: selection.Route = None,
    model: selection.Model = None,
    tag: selection.Tag = None,
    since: selection.Since = None,
    until: selection.Until = None,
    output: Output = None,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Write stored audits to a file, or to standard output."""
    lines = (csv_lines if form == "csv" else json_lines)(
        selection.existing_store(context), selection.query_from(context)
    )
    if output:
        write_file(output, lines)
    else:
        sys.stdout.buffer.writelines(line.encode() for line in lines)


def write_file(path: Path, pieces: Iterable[str]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb", opener=lambda name, mode: os.open(name, mode, 0o600)) as file:
            file.writelines(piece.encode() for piece in pieces)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
