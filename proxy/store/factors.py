"""The samples that factors are worked out from. Each goes when its audit does."""

from collections.abc import Sequence
from datetime import timedelta

import orjson
from sqlalchemy import delete, exists, func, insert, select

from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.proxy.config import Settings
from saidwhy.proxy.factor import SOURCE, Entry, FactorLabel, FactorList, RouteFactor, Studies, digest
from saidwhy.proxy.store.audits import Audits
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.problems import Problems
from saidwhy.proxy.store.redaction import redact_text
from saidwhy.proxy.store.rows import key_at
from saidwhy.proxy.store.samples import latest
from saidwhy.proxy.store.schema import audits, factor_doubts, factor_reviews, problems, samples


class Factors:
    def __init__(self, database: Database, stored: Audits, reported: Problems) -> None:
        self._database, self._audits, self._problems = database, stored, reported

    def save(self, entry: Entry) -> None:
        """Add or replace it, unless its audit is not stored."""
        record = entry.model_copy(update={"sample": _redacted(entry.sample, self._audits.settings)})
        row = {"route": entry.route, "log": entry.log, "tested": entry.sample.is_tested}
        with self._database.write(entry.audit_id) as connection:
            its_audit = select(audits.c.key).where(audits.c.id == entry.audit_id).with_for_update()
            if (key := connection.scalar(its_audit)) is not None:
                connection.execute(delete(samples).filter_by(key=key))
                connection.execute(insert(samples).values(key=key, record=record.model_dump_json(), **row))

    def entries(self, route: str, log: str) -> list[Entry]:
        with self._database.read() as connection:
            return latest(connection, route, log)

    def forget(self, route: str, log: str) -> None:
        with self._database.write(log) as connection:
            connection.execute(delete(samples).filter_by(route=route, log=log))

    def studies(self, route: str, log: str | None = None) -> Studies:
        """Of one log, or of traffic if that is empty, or else of all. A fixed factor starts afresh."""
        fixed = select(problems).filter_by(route=route, detector=SOURCE, status="fixed")
        with self._database.read() as connection:
            known = select(samples.c.log).filter_by(route=route).distinct()
            logs = connection.scalars(known).all() if log is None else [log]
            entries = [entry for one in logs for entry in latest(connection, route, one)]
            for problem in connection.execute(fixed):
                name = orjson.loads(problem.report)["cause"]["field"]
                for entry in entries:
                    if entry.created.timestamp() < problem.decided:
                        entry.sample.values = {k: one for k, one in entry.sample.values.items() if k != name}
        return Studies(entries, self._audits.settings.route(route).swap_fields)

    def routes(self) -> list[str]:
        with self._database.read() as connection:
            return sorted(connection.scalars(select(samples.c.route).distinct()))

    def listing(self, route: str | None = None) -> FactorList:
        lists = [self.studies(one).listing() for one in ([route] if route else self.routes())]
        items = self.with_reviews([factor for one in lists for factor in one.items])
        return FactorList(items=items, notes=[note for one in lists for note in one.notes])

    def with_reviews(self, factors: Sequence[RouteFactor]) -> list[RouteFactor]:
        """Each with its label and its problem."""
        reported = select(problems.c.id, problems.c.route, problems.c.report).filter_by(detector=SOURCE)
        with self._database.read() as connection:
            labels = {row.id: row.label for row in connection.execute(select(factor_reviews))}
            causes = [(row, orjson.loads(row.report)["cause"]) for row in connection.execute(reported)]
        opened = {(row.route, cause["field"], cause["kind"]): row.id for row, cause in causes}
        return [
            one.model_copy(
                update={
                    "review": labels.get(one.id),
                    "problem": opened.get((one.route, one.name, one.verdict)),
                }
            )
            for one in factors
        ]

    def review(self, factor_id: str, label: FactorLabel) -> RouteFactor | None:
        """None unless a `hidden` or `idle` factor has this id."""
        accused = (one for one in self.listing().items if one.verdict in ("hidden", "idle"))
        if not (found := [one for one in accused if one.id == factor_id]):
            return None
        row = self._database.upsert(factor_reviews).values(id=factor_id, label=label)
        with self._database.write(factor_id) as connection:
            connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"label": label}))
        return self.publish(found)[0]

    def publish(self, factors: Sequence[RouteFactor]) -> list[RouteFactor]:
        """Open a problem for each that is one, and withdraw those that no longer hold. As `with_reviews`."""
        self._withdraw_overturned(factors)
        self._note_doubts(factors)
        for one in self.with_reviews(factors):
            if one.is_a_problem:
                under = one.model_dump(include={"model", "prompt_version", "since"})
                self._problems.report(one.route, SOURCE, one.cause, advice=one.advice, **under)
            elif one.review == "false_alarm":
                self._problems.withdraw(one.route, SOURCE, one.verdict, one.name)
        return self.with_reviews(factors)

    def awaiting_review(self, route: str | None = None) -> int:
        """How many `hidden` factors wait for a person, of studies whose samples have not all gone."""
        doubts = factor_doubts.c
        waiting = select(func.count(doubts.id.distinct())).where(
            doubts.id.not_in(select(factor_reviews.c.id)),
            exists().where(samples.c.route == doubts.route, samples.c.key < doubts.until),
        )
        with self._database.read() as connection:
            return connection.scalar(waiting.where(doubts.route == route) if route else waiting) or 0

    def _note_doubts(self, factors: Sequence[RouteFactor]) -> None:
        with self._database.write("factor doubts") as connection:
            for one in factors:
                own = {"study": one.study, "id": digest(one.route, one.name, "hidden")}
                connection.execute(delete(factor_doubts).filter_by(**own))
                if one.needs_review:
                    until = key_at(one.until + timedelta(milliseconds=1))
                    connection.execute(insert(factor_doubts).values(**own, route=one.route, until=until))

    def _withdraw_overturned(self, factors: Sequence[RouteFactor]) -> None:
        """Where every study of the same model and prompt has come to another verdict."""
        with self._database.read() as connection:
            reported = connection.execute(select(problems).filter_by(detector=SOURCE, status="open")).all()
        for row in reported:
            cause = orjson.loads(row.report)["cause"]
            alike = row.route, cause["field"], row.model, row.prompt_version
            verdicts = {f.verdict for f in factors if (f.route, f.name, f.model, f.prompt_version) == alike}
            if verdicts and verdicts.isdisjoint((cause["kind"], "undecided")):
                self._problems.withdraw(row.route, SOURCE, cause["kind"], cause["field"])


def _redacted(sample: Sample, settings: Settings) -> Sample:
    """Its values come from the redacted request. Its outcomes come from replies."""

    def clean(text: str) -> str:
        return redact_text(text, settings.redact)

    pairs = [
        pair.model_copy(update={"control": clean(pair.control), "probe": clean(pair.probe)})
        for pair in sample.pairs
    ]
    return sample.model_copy(update={"outcome": clean(sample.outcome), "pairs": pairs})
