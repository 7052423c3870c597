"""`compare`."""

import asyncio
import contextlib
import itertools
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ValidationError
from typer import Argument, Context, Exit, Option

from saidwhy.proxy.audit import comparison
from saidwhy.proxy.audit.comparison import Comparison
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.cli import browse, flags, problems, selection, trial_output
from saidwhy.proxy.cli.report import write_file
from saidwhy.proxy.config import Settings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.fixes.cases import USUAL, StoredCase, cases_of, from_line, to_lines
from saidwhy.proxy.fixes.planning import gaps, plan
from saidwhy.proxy.fixes.suggestion import suggest
from saidwhy.proxy.offline import files
from saidwhy.proxy.offline.forms.native import path_of
from saidwhy.proxy.offline.junit import report
from saidwhy.proxy.offline.runs import in_order
from saidwhy.proxy.preflight import check_keys, check_upstreams, say_who_reads
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.store import Store, open_store
from saidwhy.proxy.trial import Fix, Outcome

_FAILING: dict[str, tuple[Outcome, ...]] = {
    "new-flag": ("newly_flagged",),
    "flag": ("newly_flagged", "still_flagged"),
    "change": ("newly_flagged", "still_flagged", "answer_changed"),
}
_FILTERS = ("ids", "verdict", "detector", "route", "tag", "since")
_MATCHES = 50


def compare(
    context: Context,
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="Cases; else the newest that match.")
    ] = None,
    problem: Annotated[
        str | None, Option(metavar="ID", help="Take this problem's cases, and sound ones of its route.")
    ] = None,
    cases: Annotated[
        Path | None, Option(metavar="FILE", help="Take the cases in this file. No store is needed.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Ask this model instead.")] = None,
    system: Annotated[
        Path | None, Option(metavar="FILE", help="Use this file's text as the system prompt.")
    ] = None,
    instruction: Annotated[str | None, Option(metavar="TEXT", help="Add this to the system prompt.")] = None,
    leave_out: Annotated[
        list[str] | None, Option(metavar="FIELD", help="Take this field out of each request.")
    ] = None,
    suggested: Annotated[bool, Option("--suggested", help="Try the fix suggested for --problem.")] = False,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Only write the cases to this file, for --cases.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write a JUnit report too.")] = None,
    fail_on: Annotated[
        Literal["flag", "new-flag", "change"],
        Option(help="What makes the exit status 1. `change` is a flag, or a sound case's new answer."),
    ] = "flag",
    verdict: selection.VerdictFilter = None,
    detector: selection.Detector = None,
    route: selection.Route = None,
    tag: selection.Tag = None,
    since: selection.Since = None,
    limit: Annotated[
        int | None,
        Option(
            min=1,
            max=10_000,
            metavar="N",
            help=f"At most this many: {_MATCHES}, or for a problem {USUAL} flagged and {USUAL} sound.",
        ),
    ] = None,
    upstream: flags.Upstream = None,
    detectors: Annotated[
        str | None, Option(metavar="A,B", help="Run these as well as the detectors that audited the case.")
    ] = None,
    judge: flags.Judge = None,
    daily_tokens: flags.DailyTokens = None,
    daily_dollars: flags.DailyDollars = None,
    dry_run: Annotated[bool | None, Option("--dry-run", help="Only say what it would cost.")] = None,
    allow_redacted: flags.AllowRedacted = False,
    as_json: flags.Json = False,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Try a fix: ask stored cases again with another prompt or model, or without a field.

    It says the cost first, then before and after. Exits 1 on a flag, or 3 if a case could not be told.
    """
    settings = flags.settings_from(context.params)
    if bool(problem) + bool(cases) + any(context.params[name] for name in _FILTERS) > 1:
        raise UserError("choose the cases in one way: by --problem, by --cases, or by ids and filters")
    if suggested and not problem:
        raise UserError("--suggested needs --problem")
    asked = {
        "model": model,
        "system": system and _read(system),
        "instruction": instruction,
        "leave_out": leave_out,
    }
    fix = Fix.model_validate({name: value for name, value in asked.items() if value not in (None, [])})
    with (
        _scratch_store(settings)
        if cases
        else contextlib.nullcontext(selection.existing_store(context)) as store
    ):
        chosen = _from_file(cases, settings) if cases else _from_store(context, store)
        if export:
            write_file(export, to_lines(chosen))
            return print(export)
        if problem:
            fix = _beside_suggestion(fix, suggest(store, problems.find(store, problem)), suggested)
        if not dry_run:
            check_upstreams(settings)
        check_keys(settings)
        say_who_reads(settings, settings.all_routes.values())
        trial_output.print_plan(plan(store, settings, chosen, fix), gaps(chosen) if problem else [])
        if dry_run:
            return None
        if junit:  # A path that is no good must not waste the run, nor an old report outlive one that fails.
            write_file(junit, [])
        # A problem's case answers for that problem alone, so the settings' detectors do not join in.
        also = settings.detectors if detectors or not (problem or cases) else None
        comparisons = asyncio.run(_run(settings, store, chosen, fix, also or (), allow_redacted, not cases))
    trial_output.print_results(comparisons, as_json)
    if junit:
        write_file(junit, [report(comparisons, _FAILING[fail_on])])
    outcomes = {one.result.outcome for one in comparisons}
    is_unproven = problem and not fix.leave_out and all(one.group == "sound" for one in chosen)
    raise Exit(
        1 if outcomes & set(_FAILING[fail_on]) else 3 if "could_not_tell" in outcomes or is_unproven else 0
    )


async def _run(
    settings: Settings,
    store: Store,
    cases: Sequence[StoredCase],
    fix: Fix,
    also: Sequence[str],
    allow_redacted: bool,
    controlled: bool,
) -> list[Comparison]:
    async with Auditor(settings, store, live=False) as auditor:
        one = partial(
            comparison.compare,
            auditor,
            fix=fix,
            also=also,
            allow_redacted=allow_redacted,
            controlled=controlled,
        )
        return [done async for done in in_order(one, iter(cases), settings.replay_concurrency)]


def _from_store(context: Context, store: Store) -> list[StoredCase]:
    given = context.params
    if given["problem"]:
        problem = problems.find(store, given["problem"])
        if cases := cases_of(store, problem, given["limit"] or USUAL, given["allow_redacted"]):
            return cases
        raise UserError(
            "none of this problem's cases can be asked again; if they are redacted, see --allow-redacted"
        )
    matches = store.audits.scan(replace(selection.query_from(context), model=None))
    audited = (audit for audit in matches if audit.findings and audit.trigger != "compared")
    named = [browse.find(store, name) for name in given["ids"] or ()]
    if not (audits := named or list(itertools.islice(audited, given["limit"] or _MATCHES))):
        raise UserError("no stored audit matches, so there is nothing to compare")
    return [StoredCase.of(audit, store.audits.original(audit.id)) for audit in audits]


def _from_file(file: Path, settings: Settings) -> list[StoredCase]:
    """A gate that skipped a bad line would pass on fewer cases, so one is enough to stop it."""
    cases = []
    for entry in files.entries(file, 8 * settings.max_body):
        if isinstance(entry, files.BadEntry):
            raise UserError(str(entry))
        try:
            cases.append(from_line({**entry.value, "path": path_of(entry.value)}))
        except (ValueError, TypeError, Unreadable) as error:
            wrong = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
            hint = f"; look at `{wrong[0]}`" if wrong else ""
            raise UserError(
                f"{entry.place}: is not a case as `saidwhy compare --export` writes them{hint}"
            ) from None
    if not cases:
        raise UserError(f"{file} holds no cases")
    return cases


@contextlib.contextmanager
def _scratch_store(settings: Settings) -> Iterator[Store]:
    """For the run's budget and the reader's exam."""
    with tempfile.TemporaryDirectory() as folder:
        store = open_store(settings.model_copy(update={"data_dir": Path(folder), "database_url": None}))
        with contextlib.closing(store):
            yield store


def _beside_suggestion(fix: Fix, suggestion: Fix, suggested: bool) -> Fix:
    """The fix to try: what the flags say, on top of the suggestion if that was asked for."""
    if suggested and suggestion == Fix():
        raise UserError("there is no suggestion for this problem; `saidwhy problems ID` says what to do")
    if suggested or fix == Fix():
        trial_output.print_suggestion(suggestion, suggested)
    return suggestion.model_copy(update=fix.model_dump(exclude_unset=True)) if suggested else fix


def _read(file: Path) -> str:
    try:
        data = file.read_bytes()
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise UserError(
            f"--system: cannot read {file}: {getattr(error, 'strerror', 'it is not UTF-8')}"
        ) from None
