"""`problems`."""

from typing import Annotated

from rich.console import Console
from rich.padding import Padding
from typer import Argument, Context, Option

from saidwhy.proxy.cli import flags, selection, terminal
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.problem import Problem, Status, Version
from saidwhy.proxy.store import Store


def problems(
    context: Context,
    problem_id: Annotated[str | None, Argument(metavar="[ID]", help="Show this one in full.")] = None,
    route: Annotated[str | None, Option(metavar="NAME", help="Only problems of this route.")] = None,
    status: Annotated[Status | None, Option(help="Only problems with this status.")] = None,
    mark: Annotated[Status | None, Option(help="Give the problem ID this status.")] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="Give the problem ID this note.")] = None,
    limit: selection.Limit = 100,
    as_json: flags.Json = False,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """List problems, which are flags grouped by their cause, or show or mark one."""
    if not problem_id and (mark or note is not None):
        raise UserError("--mark and --note need a problem's ID")
    store, out = selection.existing_store(context), terminal.console()
    if problem_id and (mark or note is not None):
        store.problems.decide(problem_id, mark, note)
    found = [find(store, problem_id)] if problem_id else store.problems.page(route, status, limit)
    if as_json:
        for problem in found:
            print(problem.model_dump_json())
    elif problem_id:
        _print_one(found[0], out)
    else:
        _print_list(found, sum(store.problems.counts(route, status).values()), out)


def find(store: Store, problem_id: str) -> Problem:
    if problem := store.problems.get(problem_id):
        return problem
    raise UserError(f"no problem has the id {problem_id!r}; `saidwhy problems` lists them")


def _print_list(found: list[Problem], total: int, out: Console) -> None:
    for problem in found:
        count = [f"{problem.flags} flag{'s' * (problem.flags != 1)}"] if problem.flags else []
        facts = [_state(problem), problem.route, *count, problem.trend.direction]
        out.print(terminal.plain(problem.title, "bold"))
        out.print(
            terminal.plain(f"  {problem.id}  {' · '.join(facts)} · since {problem.first_seen:%Y-%m-%d}\n")
        )
    if not found:
        out.print("No problems match.")
    elif total > len(found):
        out.print(f"{total - len(found)} more. Raise --limit to see them.")


def _print_one(problem: Problem, out: Console) -> None:
    reviews = problem.reviews
    reviewed = f"{reviews.confirmed} confirmed, {reviews.false_alarms} false, {reviews.unreviewed} unreviewed"
    rows: list[tuple[str, object]] = [
        ("status", _state(problem)),
        ("note", problem.note),
        ("route", problem.route),
        ("detector", problem.detector),
        ("flags", problem.flags and f"{problem.flags}: {reviewed}"),
        (
            "last 14 days",
            f"{' '.join(str(day.flags) for day in problem.trend.days)} ({problem.trend.direction})",
        ),
        ("began", f"{problem.first_seen:%Y-%m-%d %H:%M} UTC{_under(problem.began_under)}"),
        ("last seen", f"{problem.last_seen:%Y-%m-%d %H:%M} UTC"),
        ("what to do", problem.advice),
        *(("example", f"{one.audit_id}  {terminal.brief(one.passage or '')}") for one in problem.examples),
    ]
    out.print(terminal.plain(problem.title, "bold"))
    out.print(Padding.indent(terminal.labelled(rows), 2))


def _state(problem: Problem) -> str:
    return "reopened" if problem.reopened and problem.status == "open" else problem.status


def _under(version: Version) -> str:
    prompt = f", prompt {version.prompt_version}" if version.prompt_version else ""
    return f", under {version.model}{prompt}" if version.model else ""
