"""Fixes that were tried from the site. Each row goes with the audit of its case, the fix's text included."""

from collections import defaultdict
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, delete, exists, func, insert, select, update

from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import attempts, audits, flags, problems
from saidwhy.proxy.trial import Attempt, Fix, Result, Trial, TrialCase

_LISTED = 10
_UNSETTLED = attempts.c.result.is_(None)


def drop_unfounded_trials(database: Database) -> None:
    """A fix may quote its problem's cases, so it goes with the last of them, whatever sound ones are left."""
    has_cases = exists().where(flags.c.problem == problems.c.id) | problems.c.report.is_not(None)
    with database.write("retention") as connection:
        connection.execute(
            delete(attempts).where(attempts.c.problem.not_in(select(problems.c.id).where(has_cases)))
        )


class Trials:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, trial: Trial) -> bool:
        """False if one has this id already, as when a form is sent twice."""
        shared = {"trial": trial.id, "problem": trial.problem, "created": trial.created.timestamp()}
        with self._database.write("retention") as connection:
            if connection.execute(select(attempts.c.id).filter_by(trial=trial.id).limit(1)).first():
                return False
            for position, one in enumerate(trial.cases):
                if key := connection.scalar(
                    select(audits.c.key).filter_by(id=one.audit_id).with_for_update()
                ):
                    record = one.model_dump_json(include=set(TrialCase.model_fields))
                    own = {"key": key, "id": one.id, "position": position, "record": record}
                    connection.execute(
                        insert(attempts).values(**shared, **own, fix=trial.fix.model_dump_json())
                    )
        return True

    def get(self, trial_id: str) -> Trial | None:
        return next(iter(self._read(attempts.c.trial == trial_id)), None)

    def of_problem(self, problem_id: str) -> list[Trial]:
        """The latest ten, newest first."""
        own = select(attempts.c.trial).filter_by(problem=problem_id).group_by(attempts.c.trial)
        latest = own.order_by(func.max(attempts.c.created).desc()).limit(_LISTED).correlate(None)
        return self._read(attempts.c.trial.in_(latest))

    def waiting(self, attempt_id: str) -> tuple[TrialCase, Fix] | None:
        with self._database.read() as connection:
            row = connection.execute(select(attempts).filter_by(id=attempt_id).where(_UNSETTLED)).first()
        return (TrialCase.model_validate_json(row.record), Fix.model_validate_json(row.fix)) if row else None

    def settle(self, attempt_id: str, result: Result) -> None:
        """It replaces the result of a case that was given up while it ran, since that was paid for."""
        self._set(attempts.c.id == attempt_id, result)

    def give_up(self, trial_id: str, why: str) -> None:
        """End the cases that have no result. Those that have not begun then cost nothing."""
        self._set((attempts.c.trial == trial_id) & _UNSETTLED, Result(outcome="could_not_tell", why=why))

    def _set(self, which: ColumnElement[bool], result: Result) -> None:
        with self._database.write("retention") as connection:
            connection.execute(update(attempts).where(which).values(result=result.model_dump_json()))

    def _read(self, which: ColumnElement[bool]) -> list[Trial]:
        by_trial = defaultdict(list)
        with self._database.read() as connection:
            ordered = select(attempts).where(which).order_by(attempts.c.created.desc(), attempts.c.position)
            for row in connection.execute(ordered):
                by_trial[row.trial].append(row)
        return [
            Trial(
                id=rows[0].trial,
                problem=rows[0].problem,
                created=datetime.fromtimestamp(rows[0].created, UTC),
                fix=Fix.model_validate_json(rows[0].fix),
                cases=[
                    Attempt(
                        **dict(TrialCase.model_validate_json(row.record)),
                        id=row.id,
                        result=row.result and Result.model_validate_json(row.result),
                    )
                    for row in rows
                ],
            )
            for rows in by_trial.values()
        ]
