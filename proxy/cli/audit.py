"""`audit`."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from rich.progress import MofNCompleteColumn, Progress
from typer import Argument, Context, Exit, Option

from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.progress import STALE_SECONDS
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.cli import flags, terminal
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.ingest.routing import placed, route_for
from saidwhy.proxy.offline.files import BadEntry, entries
from saidwhy.proxy.offline.forms import exchanges
from saidwhy.proxy.offline.forms.calls import Origin
from saidwhy.proxy.offline.runs import LogRun, in_order
from saidwhy.proxy.preflight import check_keys, check_upstreams, say_who_reads
from saidwhy.proxy.record import Audit, Cost
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.ledger import Amount


def audit(
    context: Context,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Logs; `-` is standard input.")],
    upstream: flags.Upstream = None,
    detectors: flags.Detectors = None,
    profile: flags.Profile = None,
    route: Annotated[str | None, Option(metavar="NAME", help="Use this configured route's settings.")] = None,
    judge: flags.Judge = None,
    daily_tokens: flags.DailyTokens = None,
    daily_dollars: flags.DailyDollars = None,
    dry_run: flags.DryRun = None,
    resume: Annotated[
        bool, Option("--resume", help="Keep what an earlier run of these lines found.")
    ] = False,
    allow_redacted: flags.AllowRedacted = False,
    fail_on_flag: Annotated[bool, Option("--fail-on-flag", help="Exit 1 if a reply is flagged.")] = False,
    as_json: flags.Json = False,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Audit exported logs. Without --upstream, only what needs no replay is run."""
    settings = flags.settings_from(context.params)
    check_keys(settings)
    if settings.upstream:
        check_upstreams(settings)
    if route and route not in settings.all_routes:
        raise UserError(
            f"--route: no route is called {route!r}; choose from {', '.join(settings.all_routes)}"
        )
    store = open_store(settings)
    store.audits.close_stale(STALE_SECONDS)  # What a run that was killed left pending.
    say_who_reads(settings, [settings.route(route)] if route else settings.all_routes.values())

    def place(origin: Origin, exchange: ParsedExchange) -> ParsedExchange:
        """Whoever names the upstream or the route on the command line has said where these calls may go."""
        if upstream or route or not origin.source:
            return exchange.with_fields(route=route) if route else exchange
        return placed(exchange, origin, route_for(origin, settings.all_routes.values()))

    def read() -> Iterator[ParsedExchange | BadEntry]:
        lines = itertools.chain.from_iterable(entries(file, 2 * settings.max_body) for file in files)
        for found in exchanges(lines, place):
            if isinstance(found, BadEntry):
                yield found
            elif found[1].about.get("redacted") and not allow_redacted:
                yield BadEntry(
                    found[0], "is redacted, so a rerun is another experiment: see --allow-redacted"
                )
            else:
                yield found[1]

    async def run() -> _Totals:
        total = sum(1 for _ in read()) if all(file.is_file() for file in files) else None
        async with Auditor(settings, store, live=False) as auditor:
            return await _audit_all(auditor, read(), total, resume, as_json)

    try:
        totals = asyncio.run(run())
    except KeyboardInterrupt:
        terminal.console(stderr=True).print(
            "Interrupted. What was paid for is stored; --resume goes on from it."
        )
        raise Exit(130) from None
    terminal.console(stderr=as_json).print(totals.summary(settings.dry_run), soft_wrap=True)
    raise Exit(2 if totals.unread else 1 if fail_on_flag and totals.flagged else 0)


@dataclass
class _Totals:
    audited: int = 0
    flagged: int = 0
    unread: int = 0
    cost: Cost = field(default_factory=Cost)
    if_cued: Amount = field(default_factory=Amount)
    """What a dry run's higher estimate adds."""
    undecided: Counter[str] = field(default_factory=Counter)
    readers: Counter[str] = field(default_factory=Counter)

    def add(self, audit: Audit) -> None:
        self.audited += 1
        self.flagged += audit.flagged
        self.cost.add(audit.cost.tokens, audit.cost.dollars, audit.cost.partial)
        self.undecided.update(f.reason for f in audit.findings if f.verdict == "inconclusive")
        if audit.reading and audit.reading.status != "not_needed":
            self.readers[audit.reading.summary] += 1

    def summary(self, dry_run: bool) -> str:
        usual, if_cued = (
            terminal.cost(
                self.cost.tokens + more.tokens, (self.cost.dollars or 0) + more.dollars, self.cost.partial
            )
            for more in (Amount(), self.if_cued)
        )
        spent = f"would cost {terminal.estimate(usual, if_cued)}" if dry_run else f"cost {usual}"
        lines = [
            f"{self.audited} audited, {self.flagged} flagged, {self.unread} not read; the calls {spent}."
        ]
        lines += [f"Reader, in {count}: {summary}" for summary, count in self.readers.most_common()]
        if self.undecided:
            reasons = ", ".join(f"{count} {reason}" for reason, count in self.undecided.most_common())
            lines.append(f"Findings that could not tell: {reasons}.")
        return "\n".join(lines)


async def _audit_all(
    auditor: Auditor,
    lines: Iterator[ParsedExchange | BadEntry],
    total: int | None,
    resume: bool,
    as_json: bool,
) -> _Totals:
    run, totals, errors = LogRun(auditor, resume), _Totals(), terminal.console(stderr=True)

    async def one(line: ParsedExchange | BadEntry) -> Audit | BadEntry:
        return line if isinstance(line, BadEntry) else await run.audit(line)

    out = terminal.console()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=errors, redirect_stdout=out.is_terminal) as progress:
        bar = progress.add_task("Auditing", total=total)
        async for done in in_order(one, lines, auditor.settings.replay_concurrency):
            progress.advance(bar)
            if isinstance(done, BadEntry):
                totals.unread += 1
                errors.print(terminal.plain(f"saidwhy: {done}"), soft_wrap=True)
                continue
            totals.add(done)
            if as_json:
                print(done.model_dump_json(), flush=True)
            elif done.flagged:
                summary = next(
                    f.summary for f in done.findings if f.verdict == "flagged" and f.scope == "reply"
                )
                print(
                    terminal.plain(
                        f"{done.id}  {done.request_id or ''}  {terminal.result(done)}\n  {summary}"
                    )
                )
    totals.if_cued = auditor.dry_run.if_cued
    return totals
