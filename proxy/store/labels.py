"""Reviews, and the state that they leave.

`reviews` is the history. Each finding's row holds its latest label, and each audit's row whether it
still waits for one, so that neither a list nor a count has to read the history.
"""

from collections.abc import Sequence
from itertools import product

from sqlalchemy import Connection, delete, func, insert, select, update

from saidwhy.proxy.record import Audit, Review
from saidwhy.proxy.store.schema import audits, findings, flags, reviews

_LABELLED = (findings, flags)


def add(connection: Connection, key: int, audit: Audit, new: Sequence[Review]) -> int:
    """Count the reviews that were added. One that only repeats the latest, as a second click does, is not."""
    latest = {review.detector: _said(review) for review in audit.reviews}
    fresh = [review for review in new if _said(review) != latest.get(review.detector)]
    if fresh:
        last = connection.scalar(select(func.coalesce(func.max(reviews.c.number), -1)).filter_by(key=key))
        rows = [
            review.model_dump(include={"detector", "label", "batch"})
            | {"number": number, "record": review.model_dump_json()}
            for number, review in enumerate(fresh, (last or 0) + 1)
        ]
        connection.execute(insert(reviews).values(key=key), rows)
        settle(connection, key, audit.model_copy(update={"reviews": [*audit.reviews, *fresh]}))
    return len(fresh)


def take_back(connection: Connection, key: int, audit: Audit, batch: str) -> int:
    taken = connection.execute(delete(reviews).filter_by(key=key, batch=batch)).rowcount
    left = [review for review in audit.reviews if review.batch != batch]
    for table in _LABELLED:
        connection.execute(update(table).filter_by(key=key).values(label=None))
    settle(connection, key, audit.model_copy(update={"reviews": left}))
    return taken


def settle(connection: Connection, key: int, audit: Audit) -> None:
    """Bring an audit's rows in line with the reviews in this record of it."""
    for table, (detector, label) in product(_LABELLED, audit.labels.items()):
        connection.execute(update(table).filter_by(key=key, detector=detector).values(label=label))
    waiting = audit.trigger != "compared" and (not audit.reviews or bool(audit.unlabelled_flags))
    connection.execute(
        update(audits).filter_by(key=key).values(reviewed=bool(audit.reviews), waiting=waiting)
    )


def _said(review: Review) -> tuple[str, str, str | None]:
    return review.label, review.note, review.reviewer
