"""`list` and `show`."""

from typing import Annotated

from typer import Argument, Context

from saidwhy.proxy.cli import flags, selection, terminal
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import Query, Store


def list_audits(
    context: Context,
    verdict: selection.VerdictFilter = None,
    detector: selection.Detector = None,
    route: selection.Route = None,
    model: selection.Model = None,
    tag: selection.Tag = None,
    problem: selection.Problem = None,
    search: selection.Search = None,
    since: selection.Since = None,
    until: selection.Until = None,
    limit: selection.Limit = 50,
    as_json: flags.Json = False,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """List stored audits, newest first."""
    audits = selection.existing_store(context).audits.page(selection.query_from(context)).items
    if as_json:
        for audit in audits:
            print(audit.model_dump_json())
        return
    rows = terminal.table("id", "time (UTC)", "route", "model", "result")
    for audit in audits:
        rows.add_row(
            terminal.plain(audit.id),
            f"{audit.created:%m-%d %H:%M}",
            terminal.brief(audit.route, 16),
            terminal.brief(audit.model, 24),
            terminal.result(audit),
        )
    terminal.console().print(rows if audits else "No audits match.")


def show(
    context: Context,
    audit_id: Annotated[str, Argument(metavar="ID", help="The audit's id, or its request's.")],
    as_json: flags.Json = False,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Show one audit, with its edits and its replays."""
    audit = find(selection.existing_store(context), audit_id)
    if as_json:
        print(audit.model_dump_json())
    else:
        terminal.print_audit(audit, terminal.console())


def find(store: Store, name: str) -> Audit:
    if audit := store.audits.get(name):
        return audit
    for audit in store.audits.page(Query(request_id=name, limit=1)).items if name else ():
        return audit
    raise UserError(f"no audit has the id {name!r}; `saidwhy list` shows those that are stored")
