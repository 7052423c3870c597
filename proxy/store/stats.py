"""Hourly counts. They hold no text, and outlive the audits that they count."""

import time
from collections.abc import Mapping

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import outcomes


class Stats:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_outcomes(self, counts: Mapping[tuple[str, Outcome], int]) -> None:
        hour = int(time.time() // 3600)
        rows = [{"hour": hour, "route": r, "outcome": o.value, "count": n} for (r, o), n in counts.items()]
        insert = self._database.upsert(outcomes)
        add = insert.on_conflict_do_update(
            index_elements=outcomes.primary_key,
            set_={"count": outcomes.c["count"] + insert.excluded["count"]},
        )
        if rows:
            with self._database.write("outcomes") as connection:
                connection.execute(add, rows)
