"""Reading the samples of factors, and what must go when they do."""

import orjson
from sqlalchemy import Connection, delete, select

from saidwhy.proxy.factor import SOURCE, Entry
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.problems import grouping
from saidwhy.proxy.store.schema import problems, samples
from saidwhy.proxy.store.trials import drop_unfounded_trials

MOST_UNTESTED, _MOST_TESTED = 1_000, 4_000
"""The latest samples that are read, of a route's traffic or of one log."""


def latest(connection: Connection, route: str, log: str) -> list[Entry]:
    records = select(samples.c.record).filter_by(route=route, log=log).order_by(samples.c.key.desc())
    return [
        Entry.model_validate_json(record)
        for tested, most in ((True, _MOST_TESTED), (False, MOST_UNTESTED))
        for record in connection.scalars(records.filter_by(tested=tested).limit(most))
    ]


def drop_unfounded_problems(database: Database) -> None:
    """A factor's problem quotes its label, so it goes with the last request that had that label."""
    with database.write(grouping.LOCK) as connection:
        for problem in connection.execute(select(problems).filter_by(detector=SOURCE)).all():
            key = orjson.dumps(orjson.loads(problem.report)["cause"]["field"]).decode() + ":"
            holds_it = samples.c.record.contains(key, autoescape=True)
            if not connection.scalar(
                select(samples.c.key).filter_by(route=problem.route).where(holds_it).limit(1)
            ):
                connection.execute(delete(problems).filter_by(id=problem.id))
    drop_unfounded_trials(database)
