"""`check`, `budget`, `pause`, `resume` and `copy-store`."""

from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Context

from saidwhy.proxy.budget.caps import dry_run_estimate, standing
from saidwhy.proxy.budget.pace import Unit
from saidwhy.proxy.cli import flags, selection, terminal
from saidwhy.proxy.datadir import DATABASE_FILE
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.loading import load
from saidwhy.proxy.preflight import check_key_stays_home
from saidwhy.proxy.readership import who_reads
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.copying import copy_store
from saidwhy.proxy.store.ledger import Amount


def check(file: Annotated[Path, Argument(metavar="FILE")]) -> None:
    """Check a settings file. Any SAIDWHY_* variables count, and nothing is started."""
    settings = load(file)
    check_key_stays_home(settings)
    print(f"{file} is valid.")
    for route in settings.all_routes.values():
        detectors = ", ".join(route.detectors) if route.detectors else f"the {route.profile} profile"
        upstream = route.upstream or "no upstream"
        print(f"  {route.name}: {upstream}, {route.sample_rate * 100:g}% audited by {detectors}")
    for sentence in who_reads(settings, settings.all_routes.values()):
        print(f"  {sentence}")


def budget(
    context: Context,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Show today's spending, and what a dry run would have spent."""
    store = selection.existing_store(context)
    ledger = store.ledger
    for pace in standing(store, flags.settings_from(context.params)).values():
        print(f"{pace.cap.scope}: {_cost(pace.spent)} spent today (UTC)")
        for unit in get_args(Unit):
            if enough := pace.enough(unit):
                print(f"  The last day's audits wanted more: `daily_{unit}: {enough:.12g}` would be enough.")
    usual, if_cued = dry_run_estimate(ledger.spent())
    if if_cued.tokens:
        print(f"dry run: calls would have cost {terminal.estimate(_cost(usual), _cost(if_cued))}")
    if ledger.paused():
        print("Replays are paused.")


def _cost(amount: Amount) -> str:
    return terminal.cost(int(amount.tokens), amount.dollars)


def pause(
    context: Context,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Stop replays and readings. It holds at once for every process that uses this store."""
    selection.existing_store(context).ledger.set_paused(True)
    print("Replays are paused, and so are readings. Traffic, and what needs neither, carry on.")


def resume(
    context: Context,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Let replays go on."""
    selection.existing_store(context).ledger.set_paused(False)
    print("Replays are on.")


def copy_to_postgres(
    context: Context,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    config: flags.Config = None,
) -> None:
    """Copy a SQLite store to PostgreSQL. The database at --database-url must be empty."""
    settings = flags.settings_from(context.params)
    if not settings.database_url:
        raise UserError("pass --database-url, the database to copy to")
    if not (settings.data_dir / DATABASE_FILE).exists():
        raise UserError(f"there is no store in {settings.data_dir}")
    source = open_store(settings.model_copy(update={"database_url": None}))
    print(f"Copied {copy_store(source.database, open_store(settings).database)} audits.")
