"""Which served models may read: their results in the exam, for every process that shares the store."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache

from sqlalchemy import Double, Executable, bindparam, delete, func, insert, select

from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import exams

MOST_A_DAY = 50
"""Callers choose the names of models, and some servers answer to any name."""
FAILURE_DAYS = 7
_DAY = 86_400
_DAYS = (bindparam("now", type_=Double) - exams.c.sat) / _DAY
_LAPSED = (exams.c.passed.is_(None) & (_DAYS > 1)) | (exams.c.passed.is_(False) & (_DAYS > FAILURE_DAYS))


@dataclass(frozen=True)
class Candidate:
    upstream: str
    api: str
    """A server may take a setting in one format and refuse it in another."""
    model: str
    version: str


@dataclass(frozen=True)
class Result:
    candidate: Candidate
    passed: bool
    style: str
    """The form of request that the server took, as JSON."""
    sat: float


class Exams:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock

    def result(self, candidate: Candidate) -> Result | None:
        return next(iter(self.results(1, **asdict(candidate))), None)

    def results(self, most: int, **where: str) -> list[Result]:
        """Those that still hold, newest first."""
        values = where | {"now": self._clock()}
        with self._database.read() as connection:
            return [
                Result(
                    Candidate(row.upstream, row.api, row.model, row.version), row.passed, row.style, row.sat
                )
                for row in connection.execute(_held(most, *where), values)
            ]

    def enrol(self, candidate: Candidate) -> bool:
        """Take one of the day's places. A sitting that was broken off keeps its place, and takes no other."""
        today = select(func.count()).select_from(exams).where(exams.c.sat > self._clock() - _DAY)
        with self._database.write("exams") as connection:
            connection.execute(delete(exams).where(_LAPSED), {"now": self._clock()})
            if connection.execute(select(exams).filter_by(**asdict(candidate))).first():
                return True
            if connection.execute(today).scalar_one() >= MOST_A_DAY:
                return False
            connection.execute(insert(exams).values(**asdict(candidate), sat=self._clock()))
            return True

    def record(self, candidate: Candidate, passed: bool, style: str) -> Result:
        sat = self._clock()
        result = {"passed": passed, "style": style, "sat": sat}
        row = self._database.upsert(exams).values(**asdict(candidate), **result)
        with self._database.write("exams") as connection:
            connection.execute(row.on_conflict_do_update(index_elements=exams.primary_key, set_=result))
        return Result(candidate, passed, style, sat)


@cache
def _held(most: int, *columns: str) -> Executable:
    """Every audit asks, and building the statement takes longer than running it."""
    found = select(exams).filter_by(**{name: bindparam(name) for name in columns})
    return found.where(exams.c.passed.is_not(None), ~_LAPSED).order_by(exams.c.sat.desc()).limit(most)
