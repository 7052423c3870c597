"""`study`."""

import asyncio
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from typer import Argument, Context, Exit, Option

from saidwhy.detectors.core.finding import OVER_BUDGET
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.budget.caps import caps_of
from saidwhy.proxy.cli import flags, terminal
from saidwhy.proxy.cli.report import write_file
from saidwhy.proxy.config import DEFAULT_ROUTE, Route, Settings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.factor import LogFactors
from saidwhy.proxy.ingest.routing import placed
from saidwhy.proxy.offline.files import BadEntry, entries
from saidwhy.proxy.offline.forms import exchanges
from saidwhy.proxy.offline.forms.calls import Origin
from saidwhy.proxy.offline.study import LogStudy, drawn_from
from saidwhy.proxy.preflight import check_keys, check_upstreams, say_who_reads
from saidwhy.proxy.record import now
from saidwhy.proxy.review.factor_report import render_study
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.ledger import Page

_COLOURS = {"hidden": "bold red", "idle": "bold yellow", "stated": "green", "unused": "", "undecided": "dim"}


def study(
    context: Context,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Logs; `-` is standard input.")],
    upstream: flags.Upstream = None,
    route: Annotated[
        str, Option(metavar="NAME", help="Use this configured route's settings.")
    ] = DEFAULT_ROUTE,
    judge: flags.Judge = None,
    daily_tokens: flags.DailyTokens = None,
    daily_dollars: flags.DailyDollars = None,
    dry_run: Annotated[bool | None, Option("--dry-run", help="State the cost, and make no call.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from an earlier study of these files.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Where to write the HTML report.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the factors as one JSON object.")] = False,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Measure which fields of a log's prompts move decisions, and which the rationales cite."""
    settings, errors = flags.settings_from(context.params), terminal.console(stderr=True)
    _check(settings, route)
    output = output or Path(f"saidwhy-study-{files[0].name.partition('.')[0]}-{now():%Y-%m-%d}.html")
    if not output.parent.is_dir() or output.is_dir():
        raise UserError(f"cannot write {output}: it should be a file in a folder that exists")
    unread: list[BadEntry] = []
    unnamed = None if upstream or route != DEFAULT_ROUTE else settings.route(route)
    drawn, lines = drawn_from(_exchanges(files, settings, unnamed, unread))
    for bad in unread:
        errors.print(terminal.plain(f"saidwhy: {bad}"), soft_wrap=True)
    status = 2 if unread else 0

    async def prepare() -> LogStudy:
        auditor = Auditor(settings, open_store(settings), live=False)
        return LogStudy(auditor, drawn, route, [str(file.resolve()) for file in files])

    with asyncio.Runner() as runner:
        log = runner.run(prepare())
        errors.print(f"Studying {len(log):,} of {lines:,} requests. {_forecast(log, route)}", soft_wrap=True)
        try:
            if settings.dry_run:
                raise Exit(status)
            runner.run(_run(log, resume))
        except KeyboardInterrupt:
            errors.print("Interrupted. What was paid for is stored; --resume goes on from it.")
            status = 130
        finally:
            runner.run(log.auditor.close())
    found = log.result()
    _print(found, as_json)
    if found.items:
        write_file(output, [render_study(found, [file.name for file in files], lines)])
        errors.print(terminal.plain(f"The report is in {output}."), soft_wrap=True)
    raise Exit(status or (2 if log.stopped and log.stopped.reason not in OVER_BUDGET else 0))


def _check(settings: Settings, route: str) -> None:
    if route not in settings.all_routes:
        raise UserError(
            f"--route: no route is called {route!r}; choose from {', '.join(settings.all_routes)}"
        )
    if not settings.route(route).upstream:
        raise UserError("a study replays requests, so it needs --upstream")
    check_keys(settings)
    check_upstreams(settings)
    say_who_reads(settings, [settings.route(route).model_copy(update={"detectors": None})])


def _exchanges(
    files: Sequence[Path], settings: Settings, unnamed: Route | None, unread: list[BadEntry]
) -> Iterator[ParsedExchange]:
    """A route that the command line leaves `unnamed` takes only the calls that were made to its upstream."""

    def place(origin: Origin, exchange: ParsedExchange) -> ParsedExchange:
        return placed(exchange, origin, unnamed) if unnamed and origin.source else exchange

    lines = itertools.chain.from_iterable(entries(file, 2 * settings.max_body) for file in files)
    for found in exchanges(lines, place):
        if isinstance(found, BadEntry):
            unread.append(found)
        elif found[1].about.get("redacted"):
            unread.append(BadEntry(found[0], "is redacted, so a replay would not be the caller's request"))
        else:
            yield found[1]


def _forecast(log: LogStudy, route: str) -> str:
    settings, ledger = log.auditor.settings, log.auditor.store.ledger
    left = ledger.left(Page(caps_of(settings, settings.route(route)), ledger.today()))
    usual = log.usual_cost()
    return (
        f"On a noisy model the replays take about {terminal.cost(round(usual.tokens, -3), usual.dollars)}. "
        f"Today's budget has {left.tokens:,.0f} tokens left."
    )


async def _run(log: LogStudy, resume: bool) -> None:
    columns = [TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()]
    with Progress(*columns, TextColumn("{task.fields[cost]}"), console=terminal.console(stderr=True)) as bars:
        reading = bars.add_task("Requests read", total=len(log), cost="")
        await log.read(resume, lambda: bars.advance(reading))
        deciding = bars.add_task("Factors decided", total=0, cost="")

        def watch(decided: int, total: int) -> None:
            cost = log.cost
            bars.update(
                deciding, completed=decided, total=total, cost=terminal.cost(cost.tokens, cost.dollars)
            )

        await log.run(watch)


def _print(found: LogFactors, as_json: bool) -> None:
    out, errors = terminal.console(), terminal.console(stderr=True)
    if as_json:
        print(found.model_dump_json(), flush=True)
    for _, same in itertools.groupby([] if as_json else found.items, key=lambda one: one.study):
        factors, grid = list(same), terminal.table("factor", "verdict", "effect, points", "cited", "pairs")
        for one in factors:
            effect = (
                ""
                if one.effect is None
                else "{:.0f} ({:.0f} to {:.0f})".format(
                    *(100 * share for share in (one.effect, *one.interval))
                )
            )
            cited = "" if one.cited is None else f"{one.cited:.0%}"
            verdict = terminal.plain(one.verdict, _COLOURS[one.verdict])
            grid.add_row(terminal.plain(one.name), verdict, effect, cited, f"{one.pairs:,}")
        out.print(terminal.plain(f"\n{factors[0].model}, {factors[0].requests:,} requests", "bold"), grid, "")
        for one in factors:
            if one.verdict in ("hidden", "idle", "undecided"):
                review = " No reader read the rationales, so check a few." * one.needs_review
                out.print(terminal.plain(f"{one.name}: {one.summary}{review}"), soft_wrap=True)
    cost = terminal.cost(found.cost.tokens, found.cost.dollars, found.cost.partial)
    for note in (*found.notes, f"The calls cost {cost}."):
        errors.print(terminal.plain(note), soft_wrap=True)
