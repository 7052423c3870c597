"""Audits, reviews, problems, counts, the budget and exam results, in SQLite or PostgreSQL.

Every call blocks, so async callers use a thread. Every call raises `StoreError` on a database fault.
"""

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store.audits import Audits
from saidwhy.proxy.store.database import Database, StoreError
from saidwhy.proxy.store.deletions import Deletions
from saidwhy.proxy.store.exams import Exams
from saidwhy.proxy.store.factors import Factors
from saidwhy.proxy.store.jobs import Jobs
from saidwhy.proxy.store.ledger import Ledger
from saidwhy.proxy.store.listing import Page, Query
from saidwhy.proxy.store.opt_outs import OptOuts
from saidwhy.proxy.store.problems import Problems
from saidwhy.proxy.store.problems.grouping import catch_up
from saidwhy.proxy.store.retention import prune
from saidwhy.proxy.store.saved_jobs import SavedJobs
from saidwhy.proxy.store.schema import REVISION
from saidwhy.proxy.store.sqlite import SQLite
from saidwhy.proxy.store.stats import Stats
from saidwhy.proxy.store.trials import Trials

__all__ = ["Page", "Query", "Store", "StoreError", "open_store"]


class Store:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.audits = Audits(database, settings)
        self.deletions = Deletions(database)
        self.exams = Exams(database)
        self.jobs = Jobs(database)
        self.ledger = Ledger(database)
        self.opt_outs = OptOuts(database)
        self.problems = Problems(database, lambda: self.audits.settings.redact)
        self.factors = Factors(database, self.audits, self.problems)
        self.saved_jobs = SavedJobs(database)
        self.stats = Stats(database)
        self.trials = Trials(database)

    def reconfigure(self, settings: Settings) -> None:
        self.audits.settings = settings

    def prune(self) -> int:
        """Apply retention, and say how many audits it dropped."""
        self.deletions.prune(self.audits.settings.queue_seconds)
        self.jobs.prune()
        self.opt_outs.prune()
        return prune(self.database, self.audits.settings)

    def close(self) -> None:
        self.database.engine.dispose()


def open_store(settings: Settings, *, create: bool = True) -> Store:
    """Open the store, creating or upgrading it. Several processes may do so at once.

    A running service does not `create` a data folder that has gone: it would forget what was spent.
    """
    url = settings.database_url
    database = _postgres(url.get_secret_value()) if url else SQLite(settings.data_dir, create=create)
    if database.revision() != REVISION:
        from saidwhy.proxy.store.migrations import upgrade  # Alembic is slow to load.

        upgrade(database)
    catch_up(database)
    return Store(database, settings)


def _postgres(url: str) -> Database:
    try:
        from saidwhy.proxy.store.postgres import Postgres
    except ImportError:
        raise StoreError("PostgreSQL needs saidwhy's `postgres` extra, which is not installed") from None
    return Postgres(url)
