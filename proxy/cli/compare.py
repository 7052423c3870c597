"""`compare`."""

import asyncio
import itertools
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from rich.text import Text
from typer import Argument, Context, Exit, Option

from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.cli import flags, selection, terminal
from saidwhy.proxy.cli.browse import find
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.offline.comparison import Comparison, Variant
from saidwhy.proxy.offline.runs import in_order
from saidwhy.proxy.preflight import check_keys, check_upstreams, say_who_reads
from saidwhy.proxy.record import Audit


def compare(
    context: Context,
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="Cases; else the newest that match.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Ask this model instead.")] = None,
    system: Annotated[
        Path | None, Option(metavar="FILE", help="Use this file's text as the system prompt.")
    ] = None,
    fail_on: Annotated[Literal["flag", "new-flag"], Option(help="What makes the exit status 1.")] = "flag",
    verdict: selection.VerdictFilter = None,
    detector: selection.Detector = None,
    route: selection.Route = None,
    tag: selection.Tag = None,
    since: selection.Since = None,
    limit: selection.Limit = 50,
    upstream: flags.Upstream = None,
    detectors: Annotated[
        str | None, Option(metavar="A,B", help="Run these as well as the detectors that audited the case.")
    ] = None,
    judge: flags.Judge = None,
    daily_tokens: flags.DailyTokens = None,
    allow_redacted: flags.AllowRedacted = False,
    as_json: flags.Json = False,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Ask stored cases again, with another model or prompt.

    It reports before and after. Exits 1 on a flag, or 3 if there is none but a case could not be told.
    """
    settings, store = flags.settings_from(context.params), selection.existing_store(context)
    check_upstreams(settings)
    check_keys(settings)
    say_who_reads(settings, settings.all_routes.values())
    prompt = _read(system) if system else None
    matches = store.audits.scan(replace(selection.query_from(context), model=None))
    audited = (audit for audit in matches if audit.findings and audit.trigger != "compared")
    cases = [find(store, name) for name in ids] if ids else list(itertools.islice(audited, limit))
    if not cases:
        raise UserError("no stored audit matches, so there is nothing to compare")

    async def run() -> list[Comparison]:
        async with Auditor(settings, store, live=False) as auditor:
            variant = Variant(auditor, model, prompt, allow_redacted)
            return [
                done async for done in in_order(variant.compare, iter(cases), settings.replay_concurrency)
            ]

    comparisons = asyncio.run(run())
    (_print_json if as_json else _print_table)(comparisons)
    changes = Counter(comparison.change for comparison in comparisons)
    counts = ", ".join(f"{count} {change.replace('_', ' ')}" for change, count in changes.most_common())
    terminal.console(stderr=as_json).print(f"{len(cases)} compared: {counts}.")
    if unmoved := sum(one.change == "no_longer_flagged" and one.same_answer for one in comparisons):
        terminal.console(stderr=as_json).print(f"{unmoved} lost the flag but kept the answer: read those.")
    failed = changes["newly_flagged"] or (fail_on == "flag" and changes["still_flagged"])
    raise Exit(1 if failed else 3 if changes["could_not_tell"] else 0)


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise UserError(
            f"--system: cannot read {file}: {getattr(error, 'strerror', 'it is not UTF-8')}"
        ) from None


def _print_table(comparisons: list[Comparison]) -> None:
    def cell(audit: Audit) -> Text:
        return terminal.brief(audit.reply.answer or "no short answer", 20) + "\n" + terminal.result(audit)

    rows = terminal.table("id", "before", "after")
    for one in comparisons:
        after = cell(one.after) if one.after else terminal.plain(one.obstacle)
        change = terminal.plain(one.change.replace("_", " "), "bold")
        rows.add_row(terminal.plain(f"{one.before.id}\n") + change, cell(one.before), after)
    terminal.console().print(rows)


def _print_json(comparisons: list[Comparison]) -> None:
    for one in comparisons:
        after = one.after and one.after.model_dump(mode="json")
        before = one.before.model_dump(mode="json")
        print(json.dumps({"change": one.change, "obstacle": one.obstacle, "before": before, "after": after}))
